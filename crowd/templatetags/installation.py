from django import template
from django.conf import settings

from crowd.hosting.disk import disk_warning
from crowd.jobs.routing import training_advice

register = template.Library()
register.simple_tag(disk_warning)
register.simple_tag(training_advice)


@register.simple_tag
def program() -> str:
    return settings.PROGRAM
