"""What makes the synthetic databases look unlike each other."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Camera:
    """A made-up camera and its clinic. Lengths are shares of the aperture's diameter.

    Attributes:
        seed: Of all its images.
        shape: Height and width in pixels.
        aperture: The aperture's diameter in pixels. The frame may cut it.
        magnification: How large the anatomy looks; a narrow angle shows less of it, larger.
        disc_offset: From the image's centre to the optic disc.
        retina: The background's red, green and blue.
        border: The level outside the aperture.
        vignette: How much darker the rim is than the centre.
        contrast: How much light the widest vessel takes.
        reflex: How bright the streak along a wide vessel's middle is.
        lesions: The most exudates and bleeds in an eye.
        noise: The sensor's SD, in levels.
        both_eyes: Whether each subject has two images.
        own_masks: Whether it comes with field-of-view masks.
    """

    seed: int
    shape: tuple[int, int]
    aperture: int
    magnification: float
    disc_offset: float
    retina: tuple[int, int, int]
    border: int
    vignette: float
    contrast: float
    reflex: float
    lesions: int
    noise: float
    both_eyes: bool
    own_masks: bool


WIDE = Camera(
    seed=1,
    shape=(250, 283),
    aperture=268,
    magnification=1.0,
    disc_offset=0.29,
    retina=(215, 118, 58),
    border=14,
    vignette=0.3,
    contrast=0.42,
    reflex=0.0,
    lesions=14,
    noise=2.5,
    both_eyes=False,
    own_masks=True,
)

NARROW = Camera(
    seed=2,
    shape=(330, 341),
    aperture=318,
    magnification=1.35,
    disc_offset=0.03,
    retina=(165, 66, 24),
    border=2,
    vignette=0.62,
    contrast=0.5,
    reflex=0.3,
    lesions=4,
    noise=2.0,
    both_eyes=True,
    own_masks=False,
)
