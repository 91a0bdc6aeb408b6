"""The list of a project's trees."""

from django.core.paginator import Page, Paginator
from django.db.models import Count, F, Max, QuerySet

from crowd.graph.models import Utterance

PAGE = 20


def page_of_trees(utterances: QuerySet[Utterance], number: str | None) -> Page:
    """Roots, oldest first, each with the `size` and `turns` of what is live in its tree."""
    # Ordering by the bare id would walk through every utterance to find the few roots.
    ids = utterances.filter(parent=None).order_by(F("pk") + 0).values_list("pk", flat=True)
    page: Page = Paginator(ids, PAGE).get_page(number)
    roots = Utterance.objects.filter(pk__in=list(page)).select_related("topic").order_by("pk")
    page.object_list = [{"root": root, **measure_tree(root)} for root in roots]
    return page


def measure_tree(utterance: Utterance) -> dict[str, int]:
    live = Utterance.objects.live().filter(project=utterance.project_id, root=utterance.root_id)
    return live.aggregate(size=Count("*"), turns=Max(F("depth") + 1, default=0))
