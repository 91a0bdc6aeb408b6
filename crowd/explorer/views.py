from dataclasses import asdict
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, JsonResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from crowd.explorer import branches
from crowd.explorer.acts import agreed_acts, tagged_acts
from crowd.explorer.corpus import count_statistics
from crowd.explorer.search import MAX_QUERY, search
from crowd.explorer.trees import measure_tree, page_of_trees
from crowd.graph.models import Utterance
from crowd.graph.removal import remove_utterances, restore_utterance
from crowd.graph.text import count_of
from crowd.graph.walks import dialogue_up_to
from crowd.labelling.models import Question
from crowd.labelling.scheme import acts_of
from crowd.projects.models import Project
from crowd.quality.models import Flag
from crowd.web.access import View, project_page
from crowd.web.recent import render_recent
from crowd.writing.openers import continue_dialogue

LISTED_TOPICS = 300


def utterance_page(view: View) -> View:
    @project_page
    def found(request: HttpRequest, project: Project, utterance_id: int) -> HttpResponseBase:
        return view(request, project, get_object_or_404(project.utterances, pk=utterance_id))

    return found


@project_page
@require_GET
def explore(request: HttpRequest, project: Project) -> HttpResponseBase:
    topic = get_object_or_404(project.topics, pk=_number(request, "topic")) if request.GET.get("topic") else None
    utterances = project.utterances.filter(topic=topic) if topic else project.utterances.all()
    topics = list(project.topics.order_by("name")[:LISTED_TOPICS])
    query = request.GET.get("q", "").strip()
    context = {
        "project": project,
        "topic": topic,
        "topics": [topic, *topics] if topic and topic not in topics else topics,
        "query": query,
        "max_query": MAX_QUERY,
    }
    if query:
        found = search(project, query, topic, _number(request, "after"))
        return render(request, "explorer/search.html", {**context, "found": found})
    page = page_of_trees(utterances, request.GET.get("page"))
    return render(request, "explorer/trees.html", {**context, "page": page})


@project_page
@require_GET
def corpus(request: HttpRequest, project: Project) -> HttpResponseBase:
    context = {"project": project}
    return render_recent(request, "explorer/corpus.html", "explorer/statistics.html", count_statistics, context)


@utterance_page
@require_GET
def tree(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    drawing = {
        "selected": utterance.pk,
        "nodes": branches.surroundings(utterance),
        "acts": [asdict(act) for act in acts_of(project)],
    }
    context = {"project": project, "root": utterance.root, "drawing": drawing, **measure_tree(utterance)}
    return render(request, "explorer/tree.html", context)


@utterance_page
@require_GET
def branch(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    most = branches.WHOLE_TREE if "all" in request.GET else branches.BRANCH
    return JsonResponse({"nodes": branches.branch(utterance, most, _number(request, "skip"))})


@utterance_page
@require_GET
def acts(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    """Apart from the tree, which must not wait for a large project's consensus."""
    ids = list(project.utterances.live().filter(root=utterance.root_id).values_list("pk", flat=True))
    return JsonResponse({"agreed": agreed_acts(project, ids, wait=True), "tagged": tagged_acts(project, ids)})


@utterance_page
@require_GET
def details(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    judgments = utterance.judgments.filter(removed=False).exclude(question=Question.GOLD)
    context: dict[str, Any] = {
        "project": project,
        "utterance": utterance,
        "dialogue": dialogue_up_to(utterance),
        "act": agreed_acts(project, [utterance.pk], wait=False).get(utterance.pk),
        "tag": tagged_acts(project, [utterance.pk]).get(utterance.pk),
        "judgments": judgments.select_related("worker").order_by("question", "choice", "pk"),
        "flags": utterance.flags.filter(state=Flag.State.OPEN),
        "open_slots": utterance.slots.filter(branches.TO_WRITE).count(),
    }
    return render(request, "explorer/details.html", context)


@utterance_page
@require_POST
def remove(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    count = remove_utterances(project, [utterance.pk])
    messages.success(request, f"Removed {count_of(count, 'utterance')}. Pay is unchanged.")
    return redirect("tree", project.slug, utterance.pk)


@utterance_page
@require_POST
def restore(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    count = restore_utterance(utterance)
    messages.success(request, f"Restored {count_of(count, 'utterance')}.")
    return redirect("tree", project.slug, utterance.pk)


@utterance_page
@require_POST
def make_opener(request: HttpRequest, project: Project, utterance: Utterance) -> HttpResponseBase:
    continue_dialogue(utterance)
    messages.success(request, "Writers will now continue this dialogue.")
    return redirect("tree", project.slug, utterance.pk)


def _number(request: HttpRequest, name: str) -> int:
    text = request.GET.get(name, "")
    return int(text) if text.isdecimal() and len(text) < 19 else 0
