"""`vocal-coach models`."""

from app.cli.common import Json, print_json

_MODEL_FACTS = {"id", "name", "route", "model", "licence", "protocol", "leaderboard", "hosted"}


def models(as_json: Json = False) -> None:
    """List the models, whether each is ready, and what it lacks."""
    from app.cli.terminal import print_model
    from coach.coaches import environment_key
    from coach.coaches.catalogue import all_models
    from coach.coaches.readiness import check_ready

    for spec in all_models():
        state = check_ready(spec, environment_key(spec))
        if as_json:
            facts = spec.model_dump(include=_MODEL_FACTS)
            limit_s = spec.max_audio_s if spec.abilities.prompted else None
            print_json(
                facts | {"max_audio_s": limit_s, "ready": state.ready, "lacks": state.step or None}
            )
        else:
            print_model(spec, state)
