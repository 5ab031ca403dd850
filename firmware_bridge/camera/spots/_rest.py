"""Where a card came to rest, and what has happened there since."""

from firmware_bridge.camera._picture import Picture
from firmware_bridge.camera.recognition._pose import Pose
from firmware_bridge.camera.spots._felt import Scene

_NEWCOMER = 0.1  # square reaches of another card, which has about two in all


class Rest:
    """Each question is asked of a later scene."""

    def __init__(self, scene: Scene, centre: Picture, reach: float) -> None:
        self.scene = scene
        self.strange_looks = 0  # at something else that lies in the card's place
        self.saw_another = False  # a good part of one, beside this card while it still lay here
        self._was_calm, self._was_sudden = True, False
        self.correct(centre, reach)

    def correct(self, centre: Picture, reach: float) -> None:
        """For when more of the card has been seen."""
        self._x, self._y = centre
        self._reach = reach

    @property
    def has_felt_around(self) -> bool:
        return all(self.scene.shows(self._x + side * self._reach, self._y) for side in (-1.2, 1.2))

    def shows(self, scene: Scene, index: Pose) -> bool:
        """Whether this index lay just so when the card came to rest."""
        return scene.has_same_rank(self.scene, index)

    def vacated(self, scene: Scene) -> float:
        return scene.vacated(self.scene, self._x, self._y, 1.2 * self._reach)

    def is_unchanged(self, scene: Scene) -> bool:
        return scene.change(self.scene.picture, self._x, self._y, self._reach) < 0.002

    def is_left_alone(self, scene: Scene) -> bool:
        """Whether nothing has come, here or anywhere else. A hand may have gone."""
        if not scene.is_as(self.scene, self._x, self._y, self._reach):
            return False
        return scene.newcomer(self.scene)[0] < _NEWCOMER * self._reach**2

    def has_new_face(self, scene: Scene) -> bool:
        """Whether something wider than a chip, and no hand, has come here."""
        if self.has_hand_on(scene):
            return False
        return scene.spread_of_change(self.scene.picture, self._x, self._y, 0.8 * self._reach) > 1.2

    def has_hand_on(self, scene: Scene, part: float = 0.2) -> bool:
        # Red ink and warm paper pass for skin, so only what has come since counts.
        now, before = (it.hand(self._x, self._y, 0.7 * self._reach) for it in (scene, self.scene))
        return now > before + part

    def watch_for_another(self, scene: Scene) -> bool:
        """Whether another card may be coming. To be asked of every scene in turn.

        One that comes shows on the felt before it covers this one, or covers it all at once, or
        is hidden by a hand.
        """
        area, at_edge = scene.newcomer(self.scene)
        is_calm = scene.change(self.scene.picture, self._x, self._y, self._reach / 2) < 0.02
        is_coming = area > _NEWCOMER * self._reach**2 and (is_calm or (at_edge and self._was_calm))
        self.saw_another |= is_calm and area > 5 * _NEWCOMER * self._reach**2
        has_come = self._was_sudden and scene.still
        self._was_calm, self._was_sudden = is_calm, self._was_calm and not is_calm
        return is_coming or has_come or self.has_hand_on(scene, 0.7)
