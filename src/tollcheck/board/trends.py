"""Each processor across its periods."""

from flask import Blueprint, render_template

from tollcheck.board.context import desk
from tollcheck.core.quantities import exact
from tollcheck.rules.trend import trends

pages = Blueprint("trends", __name__)


@pages.get("/trends")
def index() -> str:
    with exact():
        found = [
            (trend, {each.statement.statement_id: each.id for each in account})
            for account in desk().accounts()
            for trend in trends([each.statement for each in account])
        ]
    return render_template("trends.html", trends=sorted(found, key=lambda each: -len(each[0].signs)))
