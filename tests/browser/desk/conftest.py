import pytest

from crowd.accounts.links import invite, new_link
from crowd.desk.access import COOKIE, worker_url


@pytest.fixture
def sit(live_server, page):
    """Opens a desk in `page`, or another page, and returns its worker: a new one in a role, or one who is given."""

    def open_desk(project, who="B", judges=False, on=page, query=""):
        worker, _, token = invite(project, who, judges=judges)[0] if isinstance(who, str) else new_link(who)
        url = live_server.url + worker_url(worker)
        on.context.add_cookies([{"name": COOKIE, "value": token, "url": url}])
        on.goto(url + query)
        on.locator("#task:visible, #idle:visible").wait_for()
        return worker

    return open_desk
