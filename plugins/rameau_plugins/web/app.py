"""The Flask application: its routes, its templates and its guards."""

from flask import Blueprint, Flask
from jinja2 import ChoiceLoader, PackageLoader

from rameau.commands import counted
from rameau_plugins.engraving.pages import STATIC, least_width
from rameau_plugins.web import jobs, uploads, wording
from rameau_plugins.web.addresses import address
from rameau_plugins.web.guards import guard
from rameau_plugins.web.routes import (
    asking,
    collections,
    correcting,
    library,
    marking,
    scores,
    typing,
)
from rameau_plugins.web.workspace import Workspace


def create_app(workspace: Workspace, host: str = "127.0.0.1") -> Flask:
    app = Flask(__package__)
    packages = __package__, "rameau_plugins.engraving"
    app.jinja_options = {
        "loader": ChoiceLoader([*map(PackageLoader, packages)]),
        "trim_blocks": True,
    }
    for function in address, counted, least_width, uploads.limits:
        app.add_template_global(function)
    app.add_template_filter(wording.said)
    app.add_template_filter(wording.in_page_terms)
    app.extensions["workspace"] = workspace
    engraving = Blueprint("engraving", __name__, STATIC, "/engraving")
    for module in asking, collections, correcting, jobs, library, marking, scores, typing:
        app.register_blueprint(module.routes)
    app.register_blueprint(engraving)
    guard(app, host)
    return app
