"""The lines of a script that make the session, in the way that the failure needs."""

from collections.abc import Iterator

from epgate.builds.lanes import Lane
from epgate.cases.case import Case
from epgate.common.vocabulary import Level
from epgate.guest.protocol import Settings
from epgate.runtime.hub_cache import SMALLEST_WEIGHT
from epgate.triage.explain import script_parts as parts

_SAVED_AS = {"reload": "saved.onnx", "ort-format": "saved.ort"}


def session_lines(case: Case, lane: Lane, settings: Settings) -> Iterator[str]:
    """They take `model`, which is a path or bytes, and give `session`."""
    if lane.plugin:
        is_package = lane.plugin.replace(".", "_").isidentifier()
        library = f"__import__({lane.plugin!r}).get_library_path()" if is_package else repr(lane.plugin)
        yield f"ort.register_execution_provider_library({lane.provider!r}, {library})"
    if settings.loading == "bytes":
        yield parts.AS_BYTES
    elif settings.loading == "links":
        yield parts.BEHIND_LINKS.format(smallest=SMALLEST_WEIGHT)
    elif settings.mode:
        yield parts.AS_A_FILE
    if saved := _SAVED_AS.get(settings.loading):
        yield from _options(case, lane, settings)
        yield f"saved = options.optimized_model_filepath = os.path.join(folder.name, {saved!r})"
        if settings.loading == "reload":
            yield _entry("session.optimized_model_external_initializers_file_name", "saved.data")
            yield _entry("session.optimized_model_external_initializers_min_size_in_bytes", SMALLEST_WEIGHT)
        yield from (_session(lane, settings, "model"), "")
    yield from _options(case, lane, settings)
    yield f"session = {_session(lane, settings, 'saved' if saved else 'model')}"


def _options(case: Case, lane: Lane, settings: Settings) -> Iterator[str]:
    level = settings.level or Level.ALL
    yield "options = ort.SessionOptions()"
    if settings.threads or level is not Level.ALL:
        yield f"options.graph_optimization_level = ort.GraphOptimizationLevel.{level.in_onnxruntime}"
    if settings.threads:
        yield f"options.intra_op_num_threads = {settings.threads}"
    yield from (_entry(key, value) for key, value in {**lane.session, **case.metadata.session}.items())
    for name, size in case.metadata.fixed_dimensions.items():
        yield f"options.add_free_dimension_override_by_name({name!r}, {size})"
    if lane.plugin:
        yield f"devices = [device for device in ort.get_ep_devices() if device.ep_name == {lane.provider!r}]"
        yield f"options.add_provider_for_devices(devices[:1], {_stated(lane)!r})"


def _entry(key: str, value: object) -> str:
    return f"options.add_session_config_entry({key!r}, {str(int(value) if isinstance(value, bool) else value)!r})"


def _session(lane: Lane, settings: Settings, source: str) -> str:
    providers = [(lane.provider, _stated(lane)) if lane.options else lane.provider, *lane.then]
    arguments = [source, "options", *([] if lane.plugin else [f"providers={providers!r}"])]
    arguments += [f"disabled_optimizers={sorted(settings.disabled)!r}"] if settings.disabled else []
    return f"ort.InferenceSession({', '.join(arguments)})"


def _stated(lane: Lane) -> dict[str, str]:
    return {key: str(value) for key, value in lane.options.items()}
