from django.conf import settings

from tests.factories import grow, make_project, signed_in


def test_on_a_phone_the_whole_chart_is_in_view_and_can_be_read(live_server, client, new_page):
    grow(project := make_project())
    page = new_page(viewport={"width": 360, "height": 740})
    cookie = signed_in(client).cookies[settings.SESSION_COOKIE_NAME]
    page.context.add_cookies([{"name": cookie.key, "value": cookie.value, "url": live_server.url}])
    page.goto(f"{live_server.url}/p/{project.slug}/")

    measure = "marks => marks.map(mark => mark.getBoundingClientRect().toJSON())"
    (card,) = page.locator(".card:has(.throughput)").evaluate_all(measure)
    labels, bars = (page.locator(f".throughput {tag}").evaluate_all(measure) for tag in ("text", "rect"))
    assert (len(labels), bool(bars)) == (5, True)
    assert all(card["left"] <= box["left"] < box["right"] <= card["right"] <= 360 for box in labels + bars)
    assert min(box["height"] for box in labels) >= 12
