"""Jobs side by side."""

from dataclasses import asdict
from typing import Any

from crowd.jobs.charts import comparison_charts
from crowd.jobs.figures import figure
from crowd.jobs.models import Job
from crowd.jobs.progress import metrics_of, progress_of
from dialoguegraph.errors import Refused
from dialoguegraph.recipes import RECIPES, resolve_settings

# As many as there are colours for their lines.
MAX_JOBS = 8


def compare_jobs(jobs: list[Job]) -> dict[str, Any]:
    """Rows of metrics, rows of the settings that differ, and charts of the losses."""
    if not 2 <= len(jobs) <= MAX_JOBS:
        raise Refused(f"Tick from 2 to {MAX_JOBS} training jobs to compare them.")
    metrics = [metrics_of(job) or {} for job in jobs]
    names = [name for job, found in zip(jobs, metrics, strict=True) for name in (*RECIPES[job.recipe].metrics, *found)]
    settings = [settings_of(job) for job in jobs]
    setting_rows = {name: [chosen.get(name, "–") for chosen in settings] for chosen in settings for name in chosen}
    return {
        "jobs": jobs,
        "metrics": [
            [figure(name, found.get(name)) for found in metrics] for name in dict.fromkeys(names) if name != "reason"
        ],
        "settings": {name: values for name, values in setting_rows.items() if len(set(values)) > 1},
        "same_data": len({job.snapshot_id for job in jobs if job.snapshot_id}) <= 1,
        "charts": comparison_charts({f"Job {job.pk}": list(progress_of(job).stages.values()) for job in jobs}),
    }


def settings_of(job: Job) -> dict[str, Any]:
    return asdict(resolve_settings(job.recipe, job.preset, job.settings, job.project.language))
