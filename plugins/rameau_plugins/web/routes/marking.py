from flask import Blueprint

routes = Blueprint("marking", __name__)
