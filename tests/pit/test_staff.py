import pytest

from dealer_assist.game import DealerAssistError
from dealer_assist.pit import NotSignedInError, Throttle, ThrottledError


def test_no_secret_is_stored_as_it_is(pit):
    pit.staff.add_person("Dealer 1", "dealer", "20", "918273645")
    secrets = ["918273645", pit.staff.add_token("till", "viewer"), pit.staff.sign_in(badge="20")]
    stored = b"".join(path.read_bytes() for path in pit.journal.folder.iterdir())
    assert not [secret for secret in secrets if secret.encode() in stored]
    assert pit.journal.folder.stat().st_mode & 0o077 == 0


def test_removing_a_person_or_a_token_ends_their_sign_ins(pit):
    staff = pit.staff
    staff.add_person("Dealer 1", "dealer", "20", "2020")
    token = staff.add_token("wall", "viewer")
    sign_ins = [staff.sign_in(badge="20"), staff.sign_in(token=token)]
    assert [staff.signed_in(it).role for it in sign_ins] == ["dealer", "viewer"]
    staff.remove_person("20")
    staff.revoke_tokens("wall")
    staff.add_person("Supervisor", "supervisor", "20", "3030")  # the badge is handed on
    assert [*map(staff.signed_in, sign_ins), staff.bearer(token)] == [None, None, None]
    with pytest.raises(NotSignedInError):
        staff.check_pin("20", "2020")


@pytest.mark.parametrize(
    ("person", "cause"),
    [
        (("", "dealer", "1", "1234"), "a name is"),
        (("A\nB", "dealer", "1", "1234"), "control character"),
        (("reader", "dealer", "1", "1234"), "choose another"),
        (("A", "display", "1", "1234"), "unknown role"),
        (("A", "dealer", "x1", "1234"), "badge number"),
        (("A", "dealer", "1", "123"), "a PIN is"),
    ],
)
def test_a_bad_person_is_refused_with_the_cause(pit, person, cause):
    with pytest.raises(DealerAssistError, match=cause):
        pit.staff.add_person(*person)
    assert pit.staff.people() == []


def test_only_wrong_tries_count_and_they_are_forgotten_in_time():
    now = [0.0]
    throttle = Throttle(lambda: now[0])

    def attempt(right):
        with throttle.attempt({("badge",): 2}):
            if not right:
                raise NotSignedInError

    for _ in range(5):
        attempt(True)
    for _ in range(2):
        with pytest.raises(NotSignedInError):
            attempt(False)
    now[0] = 100
    with pytest.raises(ThrottledError, match="wait 200 seconds"):
        attempt(True)
    now[0] = 301
    attempt(True)
