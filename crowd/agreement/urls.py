from django.urls import include, path

from crowd.agreement import api, views

FILES = {"report.csv": "agreement_csv", "report.tex": "agreement_latex", "consensus.csv": "consensus"}

pages = [
    path("agreement", views.agreement, name="agreement"),
    path("agreement/disputes", views.disputes, name="disputes"),
    path("agreement/acts", views.statistics, name="act_statistics"),
    path("agreement/rulings", views.rulings, name="rulings"),
    path("agreement/rulings/change", views.change_ruling, name="change_ruling"),
    *(path(f"agreement/{file}", views.download, {"name": file}, name=name) for file, name in FILES.items()),
]
calls = [
    path("judging", api.Judging.as_view(), name="api_judging"),
    path("agreement", api.Report.as_view(), name="api_agreement"),
    path("agreement/disputes", api.DisputeList.as_view(), name="api_disputes"),
    path("agreement/acts", api.Statistics.as_view(), name="api_act_statistics"),
    path("agreement/raters", api.Raters.as_view(), name="api_raters"),
    path("rulings", api.Rulings.as_view(), name="api_rulings"),
    path("rulings/withdraw", api.Withdrawal.as_view(), name="api_withdraw_ruling"),
    path("gold", api.Gold.as_view(), name="api_gold"),
    *(
        path(f"agreement/{file}", api.Download.as_view(), {"name": file}, name=f"api_{name}")
        for file, name in FILES.items()
    ),
]
urlpatterns = [
    path("p/<slug:slug>/", include(pages)),
    path("api/v1/projects/<slug:slug>/", include(calls)),
]
