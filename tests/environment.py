"""Gives each pytest process a data folder of its own. Loaded as a plugin, ahead of pytest-django and the settings."""

import atexit
import os
import shutil
import tempfile

from benchmarks.installation import VARIABLES

for name in VARIABLES:
    os.environ.pop(name, None)
os.environ["DJANGO_SETTINGS_MODULE"] = "crowd.settings"
folder = tempfile.mkdtemp(prefix="dialoguegraph-test-")
os.chmod(folder, 0o711)
os.environ["DIALOGUEGRAPH_HOME"] = folder
atexit.register(shutil.rmtree, folder, ignore_errors=True)
