"""Every setting of the detector. ROS parameters, config files and the docs' table come from here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from mil_hand_detection.config.settings import Settings, Spec, setting
from mil_hand_detection.errors import InputError

PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"features": "surf", "votes": "hard", "selectors": 100, "balls": 50, "sigma": 10.0},
}

PRESET = Spec("default", "A named set of settings; paper is the system of the paper.", choices=tuple(PRESETS))

MODEL_SETTINGS = ("features", "working_size", "max_points", "votes", "selectors", "balls", "history", "cache")
"""The settings that are fixed once a model has begun to learn."""


@dataclass(frozen=True)
class Config(Settings):
    """The detector's settings. `Config.create("paper")` gives the paper's system."""

    features: str = setting("cnn", "Descriptors that make up a bag.", choices=("cnn", "surf", "sift"))
    weights: str = setting(
        "timm/resnet18.a1_in1k", "Weights for cnn: a Hugging Face name, or a folder with model.safetensors."
    )
    working_size: int = setting(320, "Images are scaled to this longer side, in pixels.", (64, 1280))
    max_points: int = setting(500, "Most surf or sift points in a bag.", (1, 10_000))

    arm_joints: tuple[str, ...] = setting(
        ("r_shoulder*", "r_elbow*", "r_wrist*"), "Patterns of the joints that move the hand."
    )
    gaze_joints: tuple[str, ...] = setting(
        ("neck*", "eyes*", "torso*"), "Patterns of the joints that move the camera; none need match."
    )

    votes: str = setting(
        "soft", "soft balls are refined and replay old bags; hard balls are the paper's.", choices=("soft", "hard")
    )
    selectors: int = setting(48, "Selectors, which is the number of balls in the strong classifier.", (1, 1000))
    balls: int = setting(16, "Balls in each selector's pool.", (2, 200))
    history: int = setting(128, "Weighted bags that a hard ball remembers to set its radius.", (2, 1000))
    cache: int = setting(10_000, "Latest positive instances kept as centres for new hard balls.", (1, 100_000))
    seed: int = setting(0, "Seed of every random choice in learning.", (0, 2**31 - 1))

    sigma: float = setting(30.0, "Width of the localising Gaussians, in pixels at the working size.", (1.0, 200.0))
    smoothing: float = setting(0.05, "Seconds in which an earlier frame's share of a detection fades.", (0.0, 2.0))

    @classmethod
    def create(cls, preset: str = "default", values: Mapping[str, Any] | None = None) -> "Config":
        """A preset with `values` on top."""
        return cls().updated({"preset": preset, **(values or {})})

    @classmethod
    def accepted(cls) -> dict[str, Spec]:
        return {"preset": PRESET, **cls.specs()}

    def updated(self, values: Mapping[str, Any]) -> "Config":
        """A copy with the preset that `values` name, if any, and the rest of them on top."""
        rest = dict(values)
        return super().updated(PRESETS[PRESET.checked("preset", rest.pop("preset", "default"))] | rest)

    def resumed(self, values: Mapping[str, Any]) -> "Config":
        """A saved model's settings with `values` on top, which must suit what it has learned."""
        config = self.updated(values)
        for name in MODEL_SETTINGS:
            if (wanted := getattr(config, name)) != (saved := getattr(self, name)):
                raise InputError(
                    f"the model was trained with {name} {saved}, so it cannot be used with {wanted}; "
                    "drop that setting, or name another model file"
                )
        return config

    @property
    def feature_signature(self) -> str:
        """Equal for two configurations exactly when their bags can feed the same model."""
        return f"{self.features}@{self.working_size}"
