"""The rules again, one hand at a time, in plain Python. It shares nothing with cardrank.

Each key function returns something that sorts weakest first, and the category's name.
"""

from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, combinations_with_replacement

FACES = "23456789TJQKA"
DECK = [face + suit for face in FACES for suit in "cdhs"]
SHAPES = {
    (1, 1, 1, 1, 1): "high card",
    (2, 1, 1, 1): "one pair",
    (2, 2, 1): "two pair",
    (3, 1, 1): "three of a kind",
    (3, 2): "full house",
    (4, 1): "four of a kind",
    (5,): "five of a kind",
}
ORDER = [
    *["high card", "one pair", "two pair", "three of a kind", "straight", "flush", "full house"],
    *["four of a kind", "straight flush", "royal flush", "five of a kind"],
]


def shape(faces):
    return tuple(sorted(Counter(faces).values(), reverse=True))


@cache
def _camel_shape(faces, jokers):
    return max(shape(faces.replace("J", face)) for face in (FACES if jokers else "J"))


def camel_key(hand, jokers=False):
    best = _camel_shape("".join(sorted(hand)), jokers)
    order = "J23456789TQKA" if jokers else FACES
    return (best, [order.index(face) for face in hand]), SHAPES[best]


def camel_total(hands, bids, jokers=False, ties="first"):
    keys = [camel_key(hand, jokers)[0] for hand in hands]
    return sum(bid * rank for bid, rank in zip(bids, ranks(keys, ties), strict=True))


def ranks(keys, ties="first"):
    order = sorted(range(len(keys)), key=keys.__getitem__)
    groups = []
    for place, row in enumerate(order, 1):
        if not groups or keys[row] != keys[groups[-1][0][1]]:
            groups.append([])
        groups[-1].append((place, row))
    result = [0] * len(keys)
    for dense, group in enumerate(groups, 1):
        for place, row in group:
            choices = {"first": place, "min": group[0][0], "max": group[-1][0], "dense": dense}
            result[row] = choices[ties]
    return result


@cache
def five_key(faces, flush, game, wheel=True, trips_beat_straight=False):
    """`faces` is a string of five, and `flush` says whether they share a suit."""
    scale = {"ace-to-five": "A23456789TJQK", "short-deck": "6789TJQKA"}.get(game, FACES)
    values = sorted((scale.index(face) for face in faces), reverse=True)
    values.sort(key=[*values].count, reverse=True)
    name = SHAPES[shape(faces)]
    if name == "high card" and game != "ace-to-five":
        if wheel and game != "deuce-to-seven" and values == [len(scale) - 1, 3, 2, 1, 0]:
            values = [3, 2, 1, 0, -1]
        if values[0] - values[4] == 4:
            royal = flush and set(faces) == set("TJQKA")
            name = "royal flush" if royal else "straight flush" if flush else "straight"
        elif flush:
            name = "flush"
    order = list(ORDER)
    if game == "short-deck":
        order[5], order[6] = order[6], order[5]
    if trips_beat_straight:
        order[3], order[4] = order[4], order[3]
    key = (order.index(name), *values)
    return (tuple(-part for part in key) if game.count("-to-") else key), name


@cache
def _wild_key(faces, one_suit, game, **house):
    """Every stand-in for every wild card: each face, in the hand's suit or out of it."""
    return max(
        five_key("".join(sorted(faces + "".join(extra))), flush, game, **house)
        for extra in combinations_with_replacement(FACES, 5 - len(faces))
        for flush in {one_suit, False}
    )


def poker_key(hand, board, game, **house):
    """The best of every legal choice of five."""
    if game == "badugi":
        return badugi_key(hand)
    if game == "three-card":
        return any_size_key(hand, THREE_CARD_ORDER)
    if game.startswith("omaha"):
        fives = [
            (*two, *three) for two in combinations(hand, 2) for three in combinations(board, 3)
        ]
    else:
        fives = combinations([*hand, *board], 5)
    rules = "ace-to-five" if house.pop("low", False) or game == "razz" else game
    return max(_key_of_five(five, rules, **house) for five in fives)


def _key_of_five(five, game, **house):
    natural = [c for c in five if c != "joker" and not (game == "deuces-wild" and c[0] == "2")]
    faces = "".join(sorted(card[0] for card in natural))
    one_suit = len({card[1] for card in natural}) <= 1
    return (five_key if len(faces) == 5 else _wild_key)(faces, one_suit, game, **house)


def low_key(hand, board, game):
    """The eight-or-better low, or None."""
    key, name = poker_key(hand, board, game, low=True)
    return key if name == "high card" and -key[1] <= 7 else None


def shares(seats, board, game):
    def divide(keys, amount):
        best = max(key for key in keys if key is not None)
        return [amount / keys.count(best) if key == best else 0 for key in keys]

    highs = [poker_key(seat, board, game)[0] for seat in seats]
    lows = [low_key(seat, board, game) if game.endswith("hi-lo") else None for seat in seats]
    if not any(lows):
        return divide(highs, Fraction(1))
    halves = divide(highs, Fraction(1, 2)), divide(lows, Fraction(1, 2))
    return [high + low for high, low in zip(*halves, strict=True)]


THREE_CARD_ORDER = [
    *["high card", "one pair", "flush", "straight", "three of a kind", "straight flush"]
]


def any_size_key(cards, order, decks=1, lowball=False):
    """Three, four or five natural cards, under an order of categories."""
    values = sorted((FACES.index(card[0]) for card in cards), reverse=True)
    padded = shape(values) + (1,) * (5 - len(cards))
    made = {SHAPES[padded]: sorted(values, key=values.count, reverse=True)}
    flush = len({card[1] for card in cards}) == 1 and shape(values)[0] <= decks
    if flush:
        made["flush"] = values
    for run in (values, [*values[1:], -1] if values[0] == 12 else values):
        if run == list(range(run[0], run[0] - len(cards), -1)):
            made["straight"] = run
            if flush:
                made["straight flush"] = run
            if flush and run[0] == 12:
                made["royal flush"] = run
    name = max((name for name in made if name in order), key=order.index)
    key = (order.index(name), *made[name])
    return (tuple(-part for part in key) if lowball else key), name


def best_key(hand, board, size, order, from_hand=None, decks=1, lowball=False):
    """The best of every legal choice of `size` cards. A joker is tried as every card."""
    if from_hand:
        rests = list(combinations(board, size - from_hand))
        chosen = [(*own, *rest) for own in combinations(hand, from_hand) for rest in rests]
    else:
        chosen = combinations([*hand, *board], size)
    return max(
        any_size_key([*natural, *stand_ins], order, decks, lowball)
        for natural in ([card for card in cards if card != "joker"] for cards in chosen)
        for stand_ins in combinations_with_replacement(DECK, size - len(natural))
    )


def badugi_key(hand):
    for size, name in [(4, "badugi"), (3, "three cards"), (2, "two cards"), (1, "one card")]:
        keys = [
            sorted(-"A23456789TJQK".index(card[0]) for card in cards)
            for cards in combinations(hand, size)
            if len({card[0] for card in cards}) == len({card[1] for card in cards}) == size
        ]
        if keys:
            return (size, *max(keys)), name
    raise AssertionError
