import pluggy

hookimpl = pluggy.HookimplMarker("rameau")
