from django.urls import path

from crowd.accounts import api, views

urlpatterns = [
    path("sign-in", views.sign_in, name="sign_in"),
    path("sign-in/<str:token>", views.sign_in, name="sign_in"),
    path("sign-out", views.sign_out, name="sign_out"),
    path("account", views.account, name="account"),
    path("account/tokens/<int:token_id>/revoke", views.revoke_token, name="revoke_token"),
    path("p/<slug:slug>/settings/admins", views.admins, name="admins"),
    path("p/<slug:slug>/settings/admins/<int:admin_id>/remove", views.drop_admin, name="drop_admin"),
    path("api/v1/projects/<slug:slug>/admins", api.Admins.as_view()),
    path("api/v1/projects/<slug:slug>/admins/<int:admin_id>", api.OneAdmin.as_view()),
]
