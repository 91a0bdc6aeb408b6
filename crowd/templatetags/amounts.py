from django import template

from crowd.pay.money import format_money
from crowd.pay.payouts import PROLIFIC_CURRENCIES
from crowd.projects.models import Project

register = template.Library()


@register.filter
def money(minor: float | None, project: Project) -> str:
    return "–" if minor is None else format_money(round(minor), project.currency)


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def duration(seconds: float | None) -> str:
    if seconds is None:
        return "–"
    for unit, length in [("days", 86_400), ("h", 3_600), ("min", 60)]:
        if seconds >= 2 * length:
            return f"{seconds / length:.1f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


@register.filter
def suits_prolific(project: Project) -> bool:
    return project.currency in PROLIFIC_CURRENCIES
