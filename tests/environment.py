"""Gives each pytest process a data folder of its own. Loaded as a plugin, ahead of pytest-django and the settings."""

import atexit
import os
import shutil
import tempfile

from benchmarks.installation import VARIABLES

for name in VARIABLES:
    os.environ.pop(name, None)
os.environ["DJANGO_SETTINGS_MODULE"] = "crowd.settings"
# Tests run side by side, on models too small for threads. They start many commands, which need not compile each time.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
folder = tempfile.mkdtemp(prefix="dialoguegraph-test-")
os.chmod(folder, 0o711)
os.environ["DIALOGUEGRAPH_HOME"] = folder
atexit.register(shutil.rmtree, folder, ignore_errors=True)
