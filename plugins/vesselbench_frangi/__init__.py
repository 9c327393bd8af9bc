"""Frangi's vesselness filter. It learns nothing, so the harness's threshold is its only fit."""

from vesselbench import Array, Fundus, Method, hookimpl, resize


class Frangi:
    """The filter on the green channel, at about DRIVE's scale."""

    def predict(self, fundus: Fundus) -> Array:
        """Return the vesselness, from 0 to 1."""
        from skimage.filters import frangi, gaussian
        from skimage.morphology import isotropic_erosion

        small = fundus.zoomed(min(1, 700 / fundus.fov_diameter))
        inside, green = isotropic_erosion(small.fov, 3), small.rgb[..., 1].astype("float32")
        # Even out the light, and the dark surround too, whose edge would look like a vessel.
        light = gaussian(green * inside, 12) / gaussian(inside, 12).clip(min=1e-6)
        contrast = inside * (green / (light + 1) - 1)
        vesselness = frangi(contrast, sigmas=(1.5, 2.5, 4), gamma=0.03)
        return resize(vesselness, fundus.fov.shape).clip(0, 1)


@hookimpl
def vesselbench_methods() -> list[Method]:
    """Register the filter."""
    return [
        Method(
            "frangi",
            "Frangi's vesselness filter, untrained",
            fit=lambda examples, context: Frangi(),
            tuned_on=("drive", "stare", "hrf"),
            citation="Frangi et al. 1998, doi:10.1007/BFb0056195",
        )
    ]
