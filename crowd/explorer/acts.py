"""The acts shown in a tree: people's consensus, or else the tagger's guess."""

from collections.abc import Sequence

from crowd.jobs.models import Prediction
from crowd.projects.models import Project
from crowd.web.recent import recent


def agreed_acts(project: Project, ids: Sequence[int], *, wait: bool) -> dict[int, str]:
    """A consensus weighs all of a project's labels, so a large project's is a recent one. Rulings are current."""
    agreed = {}
    if project.judgments.exists():
        # Arrow and SciPy are slow to import, and only a project with labels needs them.
        import pyarrow as pa
        import pyarrow.compute as pc

        from crowd.agreement.consensus import consensus_acts

        if found := recent(project, consensus_acts, wait=wait):
            acts = found.figures.filter(pc.is_in(found.figures["utterance_id"], pa.array(ids, pa.int64())))
            agreed = dict(zip(*acts.to_pydict().values(), strict=True))
    return agreed | dict(project.rulings.filter(utterance__in=ids).values_list("utterance", "act"))


def tagged_acts(project: Project, ids: Sequence[int]) -> dict[int, str]:
    if project.tagger_id is None:
        return {}
    return dict(Prediction.objects.filter(model=project.tagger_id, utterance__in=ids).values_list("utterance", "act"))
