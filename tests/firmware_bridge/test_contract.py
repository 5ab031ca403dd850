"""What every protocol must do, however its bytes arrive."""

import pickle
from itertools import pairwise
from random import Random

import pytest

from firmware_bridge import DECK, PROTOCOLS
from tests.firmware_bridge.simulation import deal
from tests.firmware_bridge.wires import angel, brief, decode, decoder_for, ssi

H = bytes.fromhex
START = H("05 30 53 03 36 30") * 3
EXAMPLES = [  # protocol, codes, frames, what they mean
    ("scanner", "rank-suit", [b"AS\r", b"TH\n", b"10H\r\n", b"2C\t", b"KD "], "AS TH TH 2C KD"),
    ("scanner", "rank-suit", [b"\x02AS\x03", b"\x029D\x03\r\n", b"QC"], "AS 9D QC"),
    ("scanner", "rank-suit", [b"]C0AS\r", b"]A02H\r", b"\x02]Q13D\x03\r"], "AS 2H 3D"),
    ("scanner", "rank-suit", [b"NR\r", b"]A0NR\r"], "warning:no-read warning:no-read"),
    ("scanner", "rank-suit", [b"ASAS\r", b"AS\r"], "trouble:unknown-code AS"),
    ("scanner", "rank-suit", [b"NEXT\r", b"cut\r"], "command:next command:cut"),
    ("scanner", "digits", [b"1010\r", b"2100\r", b"4130\r", b"]I04130\r"], "AS TH KD KD"),
    ("scanner", "letter-digits", [b"A01\r", b"A10\r", b"D12\r"], "AS TS QD"),
    ("ssi", "digits", [H("09 F3 00 00 03 31 30 31 30 FE 3F")], "AS"),
    ("ssi", "digits", [H("09 F3 00 01 03 31 30 31 30 FE 3E")], "resent:AS"),
    ("ssi", "digits", [H("04 D0 04 00 FF 28"), H("05 D1 04 00 01 FF 25"), ssi(b"2100")], "TH"),
    (
        "beetek",
        "rank-suit",
        [b" [Manual Burn Cards]<Card:4S> \r\n", b" [Game]<Card:10H> ", b" [Game]<Card:TD> \r\n"],
        "4S TH TD",
    ),
    ("beetek", "rank-suit", [b" [Game]<Game> \r\n"], "??"),
    ("beetek", "rank-suit", [b" [Game]<Alarm:E3 Card Not Read> \r\n"], "??"),
    ("beetek", "rank-suit", [b" [GameAlarm]<Alarm:E3 Card Not Read> ", b" [Game]<Game> "], "??"),
    ("beetek", "rank-suit", [b" <W0x01> \r\n"], "warning:shoe-warning"),
    ("angel-eye", "rank-suit", [START, H("05 31 44 81 B1 03 34 36") * 3], "AS"),
    (
        "angel-eye",
        "rank-suit",
        [START, H("05 31 44 81 80 03 37 37") * 3, H("05 36 49 81 B2 03 34 46") * 3],
        "?? trouble:sequence-gap value:2S",
    ),
    ("angel-eye", "rank-suit", [H("05 39 45 82 03 46 44") * 3], "warning:shoe-warning"),
]
examples = pytest.mark.parametrize(("protocol", "codes", "frames", "meaning"), EXAMPLES)
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def in_pieces(data, random):
    cuts = sorted(random.choices(range(len(data) + 1), k=random.randrange(6)))
    return [data[start:end] for start, end in pairwise([0, *cuts, len(data)])]


def aces_of_spades(protocol, count):
    return [
        {
            "scanner": b"AS\r\n",
            "ssi": ssi(b"AS"),
            "beetek": b" [Manual Burn Cards]<Card:AS> \r\n",
            "angel-eye": angel(number % 9 + 1, b"D\x81\xb1"),
        }[protocol]
        for number in range(count)
    ]


@examples
def test_frames_mean_the_same_whole_byte_by_byte_and_split_anywhere(
    protocol, codes, frames, meaning
):
    data, random = b"".join(frames), Random(1)
    ways = [[data], [bytes([byte]) for byte in data], *(in_pieces(data, random) for _ in range(50))]
    for pieces in ways:
        assert brief(decode(protocol, *pieces, codes=codes)) == meaning.split()


@examples
def test_noise_between_frames_costs_no_frame(protocol, codes, frames, meaning):
    random = Random(2)
    not_text = bytes([0, 1, 4, 5, *range(0x7F, 0x100)])
    for _ in range(50):
        data = b"".join(bytes(random.choices(not_text, k=random.randint(1, 9))) + f for f in frames)
        readings = decode(protocol, *in_pieces(data, random), codes=codes)
        assert brief(r for r in readings if r.cause not in ("noise", "checksum")) == meaning.split()


@every_protocol
def test_twins_are_two_cards(protocol):
    decoder = decoder_for(protocol)
    first, second = aces_of_spades(protocol, 2)
    assert brief(decoder.feed(first, 0.0) + decoder.feed(second, 0.2)) == ["AS", "AS"]


@every_protocol
def test_a_wrong_baud_rate_is_named(protocol):
    readings = decode(protocol, H("f8 80 00 fe e0 78 9e 86") * 3)
    assert readings[-1].kind == "trouble"
    assert "baud rate" in readings[-1].text


@every_protocol
def test_a_message_cut_off_by_the_line_is_no_card_and_spoils_no_other(protocol):
    decoder = decoder_for(protocol)
    first, second = aces_of_spades(protocol, 2)
    half = {"scanner": 1, "angel-eye": 5}.get(protocol, len(first) // 2)
    assert all(r.kind == "trouble" for r in decoder.feed(first[:half]) + decoder.end())
    assert brief(decoder.feed(second)) == ["AS"]


@every_protocol
def test_fuzz_raises_nothing_keeps_little_and_is_recovered_from(protocol):
    random = Random(3)
    decoder = decoder_for(protocol)
    good = aces_of_spades(protocol, 3)
    alphabet = b"".join(good)
    now = 0.0
    for _ in range(400):
        mutant = bytearray(alphabet)
        for _ in range(random.randint(1, 6)):
            at = random.randrange(len(mutant))
            mutant[at : at + random.randrange(3)] = random.randbytes(random.randrange(3))
        junk = random.choice(
            [
                bytes(mutant),
                random.randbytes(random.randrange(2000)),
                bytes(random.choices(alphabet, k=random.randrange(300))),
                bytes([random.choice(alphabet)]) * 2000,
                ssi(random.randbytes(200), status=2) * 20,
            ]
        )
        for piece in in_pieces(junk, random):
            decoder.feed(piece, now := now + random.choice([0, 0.001, 1]))
            state = {name: it for name, it in vars(decoder).items() if name != "_table"}
            assert len(pickle.dumps(state)) < 1500
        # Junk can run into the first good frame, but no further.
        decoder.feed(good[0], now := now + 0.001)
        for frame in good[1:]:
            now += 0.2
            assert brief(decoder.feed(frame, now)) == ["AS"]


@every_protocol
def test_no_alert_quotes_a_card(protocol):
    random = Random(4)
    frame = aces_of_spades(protocol, 1)[0]
    for _ in range(200):
        at = random.randrange(len(frame))
        for reading in decode(protocol, frame[:at] + random.randbytes(1) + frame[at:]):
            if reading.kind in ("warning", "trouble"):
                assert not any(card in reading.text for card in DECK)


@every_protocol
def test_through_every_fault_no_card_goes_wrong_in_silence(protocol):
    tally = deal(protocol, 10_000)
    assert tally["silent"] == 0
    assert tally.total() == 10_000
    assert tally["right"] > 9000


@every_protocol
def test_splits_and_repeats_cost_no_card(protocol):
    assert deal(protocol, 2000, faults=["split", "repeat"])["right"] == 2000
