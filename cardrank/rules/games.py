"""A game is frozen data: its deck, how hands rank, and which cards may play."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from cardrank.errors import UsageError
from cardrank.rules.cards import FACES, JOKER

POKER_ORDER = (
    HIGH_CARD := "high card",
    ONE_PAIR := "one pair",
    TWO_PAIR := "two pair",
    THREE_OF_A_KIND := "three of a kind",
    STRAIGHT := "straight",
    FLUSH := "flush",
    FULL_HOUSE := "full house",
    FOUR_OF_A_KIND := "four of a kind",
    STRAIGHT_FLUSH := "straight flush",
    ROYAL_FLUSH := "royal flush",
)
FIVE_OF_A_KIND = "five of a kind"
BADUGI_ORDER = ("one card", "two cards", "three cards", "badugi")
CATEGORY_NAMES = (*POKER_ORDER, FIVE_OF_A_KIND, *BADUGI_ORDER)
GROUPS_ONLY = (HIGH_CARD, ONE_PAIR, TWO_PAIR, THREE_OF_A_KIND, FULL_HOUSE, FOUR_OF_A_KIND)
"""The categories of a game that has no straights or flushes."""
_CARDS_NEEDED = {TWO_PAIR: 4, FOUR_OF_A_KIND: 4, FULL_HOUSE: 5, FIVE_OF_A_KIND: 5}
"""The categories that three cards cannot make."""
ACE_LOW = "A23456789TJQK"
STREETS = {"preflop": 0, "flop": 3, "turn": 4, "river": 5}
"""How many cards are on the board at each street."""
WHOLE_BOARD = STREETS["river"]
STUD_CARDS = 7
"""How many cards a seat ends with in stud."""
MOST_CARDS_HELD = 9
"""How many cards a hand and its board may have, where any of them may play."""
MOST_DECKS = 8
MOST_SEATS = 10
HIGHEST_BID = 10**12


@dataclass(frozen=True)
class Game:
    """The rules of a game. The defaults are those of poker.

    >>> Game("sevens wild", wild="7").order[-2:]
    ('royal flush', 'five of a kind')
    """

    name: str
    description: str = field(default="", compare=False)

    # The deck.
    faces: str = FACES
    """The faces in the deck, lowest first."""
    suited: bool = True
    """Without suits, cards may repeat and ties go card by card, as dealt."""
    wild: str = ""
    """The faces that are wild."""
    jokers: int = 0
    """How many wild jokers each deck has."""

    # How hands rank.
    categories: tuple[str, ...] = POKER_ORDER
    """Lowest first. Straights and flushes count only if they are listed."""
    wheel: bool = True
    """The highest face may also play below the lowest, to make a straight."""
    trips_beat_straight: bool = False
    lowball: bool = False
    """The hand that would rank lowest wins."""
    low_qualifier: str | None = None
    """In hi-lo, the highest face that an ace-to-five low may hold and take half the pot."""

    # Which cards may play.
    hand_sizes: tuple[int, ...] = (5, 6, 7)
    """How many cards a player may hold, apart from the board."""
    board_sizes: tuple[int, ...] = (0,)
    hole_cards_played: int | None = None
    """Exactly this many of the cards that play come from the hand. None allows any number."""
    seat_size: int = 5
    """The size of a hand in a showdown or a random deal, unless the caller gives one."""

    needs_bid: bool = False
    """A hand without a bid is a bad row, when hands are ranked."""
    cards_played: int = 5
    """How many of a player's cards make the hand that is ranked."""
    decks: int = 1
    """How many decks are shuffled together, and so how often a card may occur in a deal."""

    def __post_init__(self) -> None:
        # A caller may pass lists, but a game must be hashable: its tables are cached by it.
        for name in ("categories", "hand_sizes", "board_sizes"):
            object.__setattr__(self, name, tuple(getattr(self, name)))
        for requirement in _unmet_requirements(self):
            raise UsageError(f"game {self.name!r}: {requirement}")

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The categories in effect, lowest first, once wild cards and house rules are applied."""
        order = list(self.categories)
        can_have_five = self.has_wilds or self.decks > 1 or not self.suited
        if can_have_five and FIVE_OF_A_KIND not in order and not self.is_badugi:
            order.append(FIVE_OF_A_KIND)
        beat_trips = order[order.index(THREE_OF_A_KIND) :] if THREE_OF_A_KIND in order else []
        if self.trips_beat_straight and STRAIGHT in beat_trips:
            order.remove(STRAIGHT)
            order.insert(order.index(THREE_OF_A_KIND), STRAIGHT)
        return tuple(name for name in order if _can_make(name, self.cards_played))

    @cached_property
    def deck(self) -> tuple[int, ...]:
        """The code of every card in the decks, in ascending order."""
        faces = sorted(map(FACES.index, self.faces))
        if not self.suited:
            return tuple(faces)
        natural_cards = [4 * face + suit for face in faces for suit in range(4)]
        return tuple(sorted((natural_cards + [JOKER] * self.jokers) * self.decks))

    @cached_property
    def low_half(self) -> "Game":
        """The game that ranks the low half of a hi-lo pot."""
        faces = "".join(face for face in ACE_LOW if face in self.faces)
        return replace(self, faces=faces, categories=GROUPS_ONLY, lowball=True, low_qualifier=None)

    @cached_property
    def scale(self) -> "Game":
        """This game with only the rules for how hands rank, and none for which cards may play.

        Games with equal scales, such as hold'em and Omaha, share their look-up tables.
        """
        ranking = ("faces", "suited", "wild", "jokers", "wheel", "lowball", "cards_played", "decks")
        rules = {name: getattr(self, name) for name in ranking}
        size = self.cards_played
        return Game("scale", categories=self.order, hand_sizes=(size,), seat_size=size, **rules)

    @property
    def is_badugi(self) -> bool:
        """Whether hands rank as in Badugi, where each card's suit matters, and not as in poker."""
        return self.categories == BADUGI_ORDER

    @property
    def has_wilds(self) -> bool:
        return bool(self.wild or self.jokers)

    @property
    def has_board(self) -> bool:
        return max(self.board_sizes) > 0

    @property
    def board_may_be_unmarked(self) -> bool:
        """Whether a hand and its board may be written as one list of cards.

        They may if any cards can play, since the score is then the same wherever the board begins.
        """
        return self.has_board and self.hole_cards_played is None and len(self.hand_sizes) == 1


def describe_sizes(sizes: tuple[int, ...]) -> str:
    """Some numbers of cards, in words for a message.

    >>> describe_sizes((5, 6, 7)), describe_sizes((2,)), describe_sizes((3, 5))
    ('5 to 7', '2', '3 or 5')
    """
    if len(sizes) > 2 and len(sizes) == max(sizes) - min(sizes) + 1:
        return f"{min(sizes)} to {max(sizes)}"
    return " or ".join(map(str, sizes))


def _can_make(category: str, cards: int) -> bool:
    return _CARDS_NEEDED.get(category, 0) <= cards


def _unmet_requirements(game: Game) -> Iterator[str]:
    """Check what the evaluator takes for granted of a game, and word each thing that is not so."""
    yield from _of_the_deck(game)
    yield from _of_the_sizes(game)
    yield from _of_the_ranking(game)


def _of_the_deck(game: Game) -> Iterator[str]:
    faces = set(game.faces)
    if not faces <= set(FACES) or len(faces) < len(game.faces) or len(faces) < 6:
        yield f"faces must be 6 or more of {FACES}, each given once"
    if not set(game.wild) < faces:
        yield "wild must be some of the game's faces, and not all of them"
    if not 0 <= game.jokers <= 4:
        yield "jokers must be from 0 to 4"
    if not isinstance(game.decks, int) or not 1 <= game.decks <= MOST_DECKS:
        yield f"decks must be from 1 to {MOST_DECKS}"
    if game.decks > 1 and not game.suited:
        yield "decks need suits: without them, any card may repeat already"


def _of_the_sizes(game: Game) -> Iterator[str]:
    hand_sizes, board_sizes = set(game.hand_sizes), set(game.board_sizes)
    played, from_hand = game.cards_played, game.hole_cards_played
    if not isinstance(played, int) or not 3 <= played <= 5:
        yield "cards_played must be from 3 to 5"
    if not hand_sizes or min(hand_sizes) < 1:
        yield "hand_sizes must be 1 or more"
    if game.seat_size not in hand_sizes:
        yield (
            f"seat_size is {game.seat_size}, but hand_sizes allows only "
            f"{describe_sizes(game.hand_sizes)} cards: "
            "pass one of those as seat_size, the size of a hand in a showdown"
        )
    if not board_sizes or not board_sizes <= set(range(WHOLE_BOARD + 1)):
        yield f"board_sizes must be from 0 to {WHOLE_BOARD}"

    if from_hand is None:
        totals = {hand + board for hand in hand_sizes for board in board_sizes}
        if not totals <= set(range(played, MOST_CARDS_HELD + 1)):
            yield (
                f"with cards_played of {played}, a hand and a board must make {played} to "
                f"{MOST_CARDS_HELD} cards, unless hole_cards_played is given"
            )
    elif not (
        from_hand in (1, 2, 3)
        and hand_sizes <= set(range(from_hand, 8))
        and min(board_sizes) >= played - from_hand > 0
    ):
        yield (
            f"hole_cards_played must be 1 to {min(3, played - 1)}, from a hand of at most 7 cards, "
            f"and the board must have enough cards to make {played} with them"
        )


def _of_the_ranking(game: Game) -> Iterator[str]:
    categories = set(game.categories)
    is_hi_lo = game.low_qualifier is not None
    all_cards_play = set(game.hand_sizes) == {game.cards_played} and not game.has_board
    if categories & set(BADUGI_ORDER):
        is_plain = game.suited and not (game.has_wilds or game.lowball or is_hi_lo)
        if not (game.is_badugi and is_plain and all_cards_play and game.cards_played == 4):
            yield (
                f"a game like badugi has the categories {', '.join(BADUGI_ORDER)}, and four cards "
                "with suits. It has no board, wild card, lowball or low_qualifier"
            )
        return

    needed = [name for name in GROUPS_ONLY if _can_make(name, game.cards_played)]
    has_repeats = len(categories) < len(game.categories)
    if has_repeats or not set(needed) <= categories <= set(CATEGORY_NAMES):
        yield f"categories must be known names, once each, and include {', '.join(needed)}"
    if is_hi_lo and (game.low_qualifier not in set(game.faces) or game.lowball):
        yield "low_qualifier must be one of the game's faces, in a game that is not lowball"
    if not game.suited:
        is_five_cards = all_cards_play and game.cards_played == 5
        has_groups_only = categories <= {*GROUPS_ONLY, FIVE_OF_A_KIND}
        if game.jokers or is_hi_lo or not is_five_cards or not has_groups_only:
            yield (
                "a game without suits has five cards, and no board, joker, low_qualifier, "
                "straight or flush"
            )


CAMEL = Game(
    "camel",
    "five faces, no suits, repeats allowed; ties go card by card, as dealt",
    suited=False,
    categories=GROUPS_ONLY,
    hand_sizes=(5,),
    needs_bid=True,
)
HOLDEM = Game(
    "holdem",
    "2 hole cards and a board of 3 to 5; best five of all",
    hand_sizes=(2,),
    board_sizes=(3, 4, 5),
    seat_size=2,
)
OMAHA = Game(
    "omaha",
    "4 to 6 hole cards and a board of 3 to 5; exactly two hole cards play",
    hand_sizes=(4, 5, 6),
    board_sizes=(3, 4, 5),
    hole_cards_played=2,
    seat_size=4,
)
ACE_TO_FIVE = Game(
    "ace-to-five",
    "5 to 7 cards; the lowest wins; ace low; no straights or flushes",
    faces=ACE_LOW,
    categories=GROUPS_ONLY,
    lowball=True,
)
GAMES = {
    game.name: game
    for game in [
        CAMEL,
        replace(
            CAMEL,
            name="camel-jokers",
            description="as camel; J is wild for the category and the lowest card in a tie",
            faces="J23456789TQKA",
            wild="J",
        ),
        Game("poker", "best five of 5 to 7 cards; A-2-3-4-5 is the lowest straight"),
        HOLDEM,
        OMAHA,
        replace(
            HOLDEM,
            name="short-deck",
            description="as holdem, sixes up; a flush beats a full house; A-6-7-8-9 is a straight",
            faces="6789TJQKA",
            categories=(*POKER_ORDER[:5], FULL_HOUSE, FLUSH, *POKER_ORDER[7:]),
        ),
        ACE_TO_FIVE,
        Game(
            "deuce-to-seven",
            "5 to 7 cards; the lowest wins; ace high; straights and flushes count against you",
            wheel=False,
            lowball=True,
        ),
        replace(
            OMAHA,
            name="omaha-hi-lo",
            description="as omaha; an eight-or-better low takes half the pot",
            low_qualifier="8",
        ),
        Game(
            "stud-hi-lo",
            "as poker, with seats of 7; an eight-or-better low takes half the pot",
            low_qualifier="8",
            seat_size=STUD_CARDS,
        ),
        Game("poker-jokers", "as poker, with up to two wild jokers, written `joker`", jokers=2),
        Game("deuces-wild", "as poker; every deuce is wild", wild="2"),
        Game("stud", "as poker, with seats of 7", seat_size=STUD_CARDS),
        replace(
            ACE_TO_FIVE,
            name="razz",
            description="as ace-to-five, with seats of 7",
            seat_size=STUD_CARDS,
        ),
        Game(
            "three-card",
            "3 cards; a straight beats a flush, and three of a kind beats both; A-2-3 is the "
            "lowest straight",
            categories=(HIGH_CARD, ONE_PAIR, FLUSH, STRAIGHT, THREE_OF_A_KIND, STRAIGHT_FLUSH),
            hand_sizes=(3,),
            seat_size=3,
            cards_played=3,
        ),
        Game(
            "badugi",
            "4 cards; the most cards of different faces and suits play, and then the lowest wins; "
            "ace low",
            faces=ACE_LOW,
            categories=BADUGI_ORDER,
            hand_sizes=(4,),
            seat_size=4,
            cards_played=4,
        ),
    ]
}


def find_seat_size(game: Game, seat_size: int | None) -> int:
    """The seat size that the user asked for, if the game allows it, or else the game's default."""
    if seat_size is None:
        return game.seat_size
    if seat_size not in game.hand_sizes:
        raise UsageError(f"a seat in {game.name} has {describe_sizes(game.hand_sizes)} cards")
    return seat_size
