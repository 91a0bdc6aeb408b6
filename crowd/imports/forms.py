from django import forms

from crowd.imports.kinds import KINDS
from dialoguegraph.import_formats import FORMATS


class ImportForm(forms.Form):
    kind = forms.ChoiceField(choices=KINDS, widget=forms.HiddenInput)
    format = forms.ChoiceField(choices={"": "Recognise from the file", **FORMATS}, required=False)


class UploadForm(ImportForm):
    file = forms.FileField(help_text="CSV, TSV, XLSX, JSON Lines or Parquet, gzipped or not. Up to 2 GB.")


class ConfirmForm(ImportForm):
    upload = forms.CharField()
