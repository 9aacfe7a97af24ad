-- A board's database as schema 1 wrote it, for an invented period. It is never made again.
BEGIN TRANSACTION;
CREATE TABLE decisions (
            id INTEGER PRIMARY KEY, period_id INTEGER NOT NULL REFERENCES periods,
            about TEXT NOT NULL, batch_id TEXT NOT NULL, ref TEXT NOT NULL, kind TEXT NOT NULL,
            subject TEXT NOT NULL, follows INTEGER NOT NULL, action TEXT NOT NULL, evidence TEXT NOT NULL,
            reviewer TEXT NOT NULL, why TEXT NOT NULL, quantity TEXT, note_ref TEXT NOT NULL,
            quote TEXT NOT NULL, place TEXT NOT NULL, proposed_by TEXT NOT NULL, rules_read TEXT NOT NULL,
            version INTEGER NOT NULL, tollcheck TEXT NOT NULL, at TEXT NOT NULL,
            UNIQUE (period_id, subject, follows),
            FOREIGN KEY (period_id, version) REFERENCES versions (period_id, number));
INSERT INTO "decisions" VALUES(1,1,'figure','A-1','DN-11','issue','["figure", "a-1", "dn-11", "issue"]',0,'settle','1:827a99af14fe672fa1aa95395f76f09b3b9289ae2bb523baa1044e0501acba68','clerk','checked the log','5000','','Gross 17,400 kg   Tare 12,400 kg   Net 5,040 kg','2026-03/notes/a.txt:3','','held: the note''s figures do not agree (gross less tare is 5000, against 5040)',1,'0.1.0','2026-12-25 14:50:33 UTC');
INSERT INTO "decisions" VALUES(2,1,'figure','A-1','DN-11','issue','["figure", "a-1", "dn-11", "issue"]',1,'undo','1:827a99af14fe672fa1aa95395f76f09b3b9289ae2bb523baa1044e0501acba68','clerk','',NULL,'','','','','',1,'0.1.0','2026-12-25 14:50:33 UTC');
INSERT INTO "decisions" VALUES(3,1,'figure','A-1','DN-11','issue','["figure", "a-1", "dn-11", "issue"]',2,'settle','1:827a99af14fe672fa1aa95395f76f09b3b9289ae2bb523baa1044e0501acba68','clerk','checked the log','5040','','Gross 17,400 kg   Tare 12,400 kg   Net 5,040 kg','2026-03/notes/a.txt:3','','held: the note''s figures do not agree (gross less tare is 5000, against 5040)',1,'0.1.0','2026-12-25 14:50:33 UTC');
INSERT INTO "decisions" VALUES(4,1,'link','','RT-21','','["link", "", "rt-21", ""]',0,'link','1:94d5cb4b7d9d01b9419b77989956b2d6a8f2ff728f33bb448acc3a02b06927e5','clerk','checked the log',NULL,'RT-97','','','','no note',1,'0.1.0','2026-12-25 14:50:33 UTC');
INSERT INTO "decisions" VALUES(5,1,'finding','A-1','','','["finding", "a-1", "", ""]',0,'queried','1:4234d244e9fdc0ea2accfc350dfceafec9edae4137d8a4168c99bf6190094f75','clerk','checked the log',NULL,'','','','','UNRECONCILED (TY-3): the balance does not close; balance +40 kg',1,'0.1.0','2026-12-25 14:50:33 UTC');
INSERT INTO "decisions" VALUES(6,1,'finding','A-1','DN-11','issue','["finding", "a-1", "dn-11", "issue"]',0,'queried','1:6b3d597db4ef382fbf2cafe5c37a830763cc1d20b46309a60a5bb740c0747065','clerk','checked the log',NULL,'','','','','issue booked at 5,000 kg, noted 5,040 kg, difference +40 kg, as read by clerk (checked the log)',1,'0.1.0','2026-12-25 14:50:33 UTC');
CREATE TABLE files (
            version_id INTEGER NOT NULL REFERENCES versions, name TEXT NOT NULL,
            sha256 TEXT NOT NULL REFERENCES originals, PRIMARY KEY (version_id, name));
INSERT INTO "files" VALUES(1,'2026-03/statement.csv','48f61f71c79540c828c2003174aa334ad09da05e165ca11b5b66e114a5ce9629');
INSERT INTO "files" VALUES(1,'2026-03/movements.csv','7d96b4261b2a301dd6192071b412f4fa4072376ce240ce8aec4080123f830f7c');
INSERT INTO "files" VALUES(1,'2026-03/contract.json','9d98509b906c5f82c73cffbabb7c3ea7b66af9695b3b7f1c8c4fde5d77cc2e72');
INSERT INTO "files" VALUES(1,'2026-03/notes/a.txt','4d639b4f2ddbe13ef61dfb629b5494878e6e298c2e589b35899456313017ba52');
INSERT INTO "files" VALUES(1,'2026-03/notes/b.txt','808709a61b80e705754efe299ea3946882a40fd5cf41b8756337d11ff769a149');
INSERT INTO "files" VALUES(1,'2026-03/notes/c.txt','142a8d21d7088e803c4be0203f66dab43a4951bae1b16b45a59d702232d7003e');
CREATE TABLE originals (sha256 TEXT PRIMARY KEY, data BLOB NOT NULL);
INSERT INTO "originals" VALUES('48f61f71c79540c828c2003174aa334ad09da05e165ca11b5b66e114a5ce9629',X'42617463682C50726F76696465642C436F6E73756D65642C52657475726E65642C4163636F756E746564206C6F73732C4F75747075740A412D312C353030302C343830302C3137302C33302C343430300A');
INSERT INTO "originals" VALUES('7d96b4261b2a301dd6192071b412f4fa4072376ce240ce8aec4080123f830f7c',X'42617463682C5265666572656E63652C4B696E642C5175616E746974790A412D312C444E2D31312C69737375652C353030300A412D312C52542D32312C72657475726E2C3137300A412D312C47522D33312C6F75747075742C343430300A');
INSERT INTO "originals" VALUES('9d98509b906c5f82c73cffbabb7c3ea7b66af9695b3b7f1c8c4fde5d77cc2e72',X'7B227969656C645F6D696E5F6270223A20393030302C20227969656C645F6D61785F6270223A20393530302C20226C6F73735F616C6C6F77616E63655F6270223A203130302C2022617574686F72697365645F70726F76696465645F6B67223A207B22412D31223A20353030307D2C202270726F636573736F72223A202257656E646D657265204D696C6C696E67227D');
INSERT INTO "originals" VALUES('4d639b4f2ddbe13ef61dfb629b5494878e6e298c2e589b35899456313017ba52',X'4465737061746368206E6F746520444E2D31310A426174636820412D310A47726F73732031372C343030206B67202020546172652031322C343030206B672020204E657420352C303430206B670A');
INSERT INTO "originals" VALUES('808709a61b80e705754efe299ea3946882a40fd5cf41b8756337d11ff769a149',X'52657475726E206E6F74652052542D39370A426174636820412D310A4E6574207765696768743A20313730206B670A');
INSERT INTO "originals" VALUES('142a8d21d7088e803c4be0203f66dab43a4951bae1b16b45a59d702232d7003e',X'476F6F6473207265636569766564206E6F74652047522D33310A426174636820412D310A4E6574207765696768743A2034343030206B670A');
CREATE TABLE periods (id INTEGER PRIMARY KEY, statement_id TEXT NOT NULL);
INSERT INTO "periods" VALUES(1,'2026-03');
CREATE TABLE versions (
            id INTEGER PRIMARY KEY, period_id INTEGER NOT NULL REFERENCES periods, number INTEGER NOT NULL,
            account TEXT NOT NULL, processor TEXT NOT NULL, entry TEXT NOT NULL, statement_sha256 TEXT NOT NULL,
            origin TEXT NOT NULL, reviewer TEXT NOT NULL, why TEXT NOT NULL, at TEXT NOT NULL,
            UNIQUE (period_id, number));
INSERT INTO "versions" VALUES(1,1,1,'name:wendmere milling','Wendmere Milling','2026-03','48f61f71c79540c828c2003174aa334ad09da05e165ca11b5b66e114a5ce9629','upload','clerk','','2026-12-25 14:50:32 UTC');
CREATE INDEX decisions_in_order ON decisions (period_id, id);
CREATE TRIGGER originals_no_update BEFORE update ON originals BEGIN SELECT RAISE(ABORT, 'originals are only ever added to'); END;
CREATE TRIGGER originals_no_delete BEFORE delete ON originals BEGIN SELECT RAISE(ABORT, 'originals are only ever added to'); END;
CREATE TRIGGER periods_no_update BEFORE update ON periods BEGIN SELECT RAISE(ABORT, 'periods are only ever added to'); END;
CREATE TRIGGER periods_no_delete BEFORE delete ON periods BEGIN SELECT RAISE(ABORT, 'periods are only ever added to'); END;
CREATE TRIGGER versions_no_update BEFORE update ON versions BEGIN SELECT RAISE(ABORT, 'versions are only ever added to'); END;
CREATE TRIGGER versions_no_delete BEFORE delete ON versions BEGIN SELECT RAISE(ABORT, 'versions are only ever added to'); END;
CREATE TRIGGER files_no_update BEFORE update ON files BEGIN SELECT RAISE(ABORT, 'files are only ever added to'); END;
CREATE TRIGGER files_no_delete BEFORE delete ON files BEGIN SELECT RAISE(ABORT, 'files are only ever added to'); END;
CREATE TRIGGER decisions_no_update BEFORE update ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are only ever added to'); END;
CREATE TRIGGER decisions_no_delete BEFORE delete ON decisions BEGIN SELECT RAISE(ABORT, 'decisions are only ever added to'); END;
COMMIT;
PRAGMA application_id = 1953459308;
PRAGMA user_version = 1;
