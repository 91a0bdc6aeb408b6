"""The Celery application. Its messages carry only a job's number; all else is in the job's row."""

from celery import Celery
from django.conf import settings

app = Celery("dialoguegraph", broker=settings.BROKER_URL)
app.conf.update(
    # Training outlasts the broker's visibility timeout, after which a late acknowledgement means a second delivery.
    task_acks_late=False,
    task_ignore_result=True,
    # A message that cannot be sent now is sent by a worker's sweeper, so no page waits for the broker.
    task_publish_retry=False,
    # Prefork children can start neither CUDA nor data loaders. These threads only watch a subprocess.
    worker_pool="threads",
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # It spares early-acknowledged tasks.
    worker_redirect_stdouts=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
)
