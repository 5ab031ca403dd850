from flask import Blueprint

blueprint = Blueprint("aiming", __name__)
