import os
import stat
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import msgspec
import pytest
from click.testing import CliRunner
from scripted import HANG, KEY, MODEL, Raw, completion, refusal

from tollcheck.cli import main
from tollcheck.core.errors import InputError
from tollcheck.llm import Client, Failure, Number, Settings, Tokens, setting


class Weight(msgspec.Struct):
    kg: Number


def ask(question="How much?", **changes):
    return Client(replace(Settings.load(), **changes)).ask("Read.", question, Weight, 77)


def test_there_is_no_default_host(no_settings):
    with pytest.raises(InputError, match="no default one"):
        Settings.load(model="any")
    assert Settings.load(model="any", provider="Ollama").base_url == "http://127.0.0.1:11434/v1"


def test_a_flag_beats_the_prefix_which_beats_the_environment_which_beats_the_file(no_settings, monkeypatch):
    Path(".env").write_text("BASE_URL=http://127.0.0.1:1/v1\r\nMODEL=saved\r\n", "utf-16")
    assert Settings.load().model == "saved"
    monkeypatch.setenv("MODEL", "plain")
    assert Settings.load().model == "plain"
    monkeypatch.setenv("TOLLCHECK_MODEL", "prefixed")
    assert (Settings.load().model, Settings.load(model="flag").model) == ("prefixed", "flag")


@pytest.mark.parametrize(
    ("name", "value"), [("BASE_URL", "localhost:8080"), ("MAX_CALLS_PER_DAY", "-1"), ("API_KEY", f"{KEY} x")]
)
def test_a_bad_setting_is_named_and_not_shown(server, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=name) as raised:
        Settings.load()
    assert value not in str(raised.value)


def test_a_saved_key_is_for_its_owner_alone(no_settings):
    Path(".env").write_text("MODEL=kept\nTOLLCHECK_API_KEY=old\n")
    result = CliRunner().invoke(main, ["save-key"], input=f"{KEY}\n")
    assert result.exit_code == 0 and KEY not in result.output
    assert (setting("API_KEY"), setting("MODEL")) == (KEY, "kept")
    assert os.name == "nt" or stat.S_IMODE(Path(".env").stat().st_mode) == 0o600


def test_a_request_has_a_schema_a_ceiling_and_no_reasoning(server):
    server.script = ['{"kg": 0.1}']
    call, value = ask(provider="llama.cpp")
    (sent,) = server.requests
    assert (value, call.tokens, server.keys) == (Weight(Decimal("0.1")), Tokens(1000, 400, 50), [f"Bearer {KEY}"])
    assert sent["messages"][0] == {"role": "system", "content": "Read."}
    assert sent["response_format"]["json_schema"]["schema"]["properties"] == {"kg": {"type": "number"}}
    assert (sent["max_tokens"], sent["chat_template_kwargs"]) == (77, {"enable_thinking": False})


def test_a_reply_is_cached_by_model_settings_and_prompt(server):
    server.script = [{"kg": 5}]
    assert [ask()[0].from_cache for _ in range(2)] == [False, True]
    assert not any(call.from_cache for call, _ in (ask("Other?"), ask(model="other"), ask(repeat=2)))
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("reply", "failure"),
    [
        (completion('{"kg": 5}', "length"), Failure.CUT_OFF),
        (" ", Failure.EMPTY),
        ('It is {"kg": 5}', Failure.MALFORMED),
        ({"kg": "five"}, Failure.MALFORMED),
    ],
)
def test_a_bad_reply_is_a_failure_that_keeps_its_tokens(server, reply, failure):
    server.script = [reply]
    call, value = ask()
    assert (call.failure, value, call.tokens, len(server.requests)) == (failure, None, Tokens(1000, 400, 50), 1)


def test_retries_back_off_and_wait_as_long_as_the_server_asks(server, monkeypatch):
    waits = []
    monkeypatch.setattr("tollcheck.llm.client.FIRST_WAIT_S", 1)
    monkeypatch.setattr("tollcheck.llm.client.time.sleep", waits.append)
    server.script = [refusal(429, **{"Retry-After": 7}), refusal(503), '```json\n{"kg": 5}\n```']
    call, value = ask()
    assert (value, call.attempts, waits) == (Weight(Decimal(5)), 3, [7, 2])


def test_a_silent_server_is_tried_three_times_and_then_once_a_question(server):
    server.script = [HANG]
    client = Client(replace(Settings.load(), timeout_s=0.05))
    calls = [client.ask("Read.", question, Weight)[0] for question in "ab"]
    assert [(each.failure, each.attempts) for each in calls] == [(Failure.TIMEOUT, 3), (Failure.TIMEOUT, 1)]


def test_what_a_server_does_not_have_is_left_out(server):
    lacking = [refusal(400, "response_format is not supported"), refusal(400, "Use 'max_completion_tokens' instead")]
    server.script = [*lacking, {"kg": 5}]
    assert ask()[1] == Weight(Decimal(5))
    assert set(server.requests[-1]) == {"model", "messages", "temperature", "max_completion_tokens"}


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_failure_names_neither_key_nor_server_nor_model(server, status):
    server.script = [Raw(status, {"error": {"message": f"{KEY} may not use '{MODEL}' at {server.url}"}})]
    call, _ = ask()
    assert call.failure and not any(each in repr(call) for each in (KEY, MODEL, "127.0.0.1"))


def test_the_daily_cap_holds_across_processes(server, monkeypatch):
    monkeypatch.setenv("MAX_CALLS_PER_DAY", "60")
    program = "from tollcheck.llm.memory import take_one_call; print(sum(take_one_call(60) for _ in range(30)))"
    others = [subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) for _ in range(3)]
    assert sum(int(each.communicate()[0]) for each in others) == 60
    assert (ask()[0].failure, server.requests) == (Failure.DAILY_CAP, [])
