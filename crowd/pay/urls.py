from django.urls import include, path

from crowd.pay import api, views

pages = [
    path("", views.pay, name="pay"),
    path("payouts", views.new_payout, name="new_payout"),
    path("payouts/<int:payout_id>.<slug:extension>", views.download_payout, name="download_payout"),
    path("tasks.<slug:extension>", views.download_tasks, name="download_tasks"),
    path("<slug:pseudonym>/bonus", views.bonus, name="bonus"),
    path("<slug:pseudonym>/withhold", views.withholding, name="withhold"),
]
calls = [
    path("pay", api.Pay.as_view()),
    path("payouts", api.Payouts.as_view()),
    path("payouts/<int:payout_id>.<slug:extension>", api.PayoutFile.as_view()),
    path("tasks.<slug:extension>", api.TasksFile.as_view()),
    path("workers/<slug:pseudonym>/bonus", api.Bonus.as_view()),
    path("workers/<slug:pseudonym>/withhold", api.Withholding.as_view()),
]
urlpatterns = [path("p/<slug:slug>/pay/", include(pages)), path("api/v1/projects/<slug:slug>/", include(calls))]
