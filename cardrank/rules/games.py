"""A game is frozen data: how five cards rank, and which five may play."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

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
CATEGORY_NAMES = (*POKER_ORDER, FIVE_OF_A_KIND)
GROUPS_ONLY = (HIGH_CARD, ONE_PAIR, TWO_PAIR, THREE_OF_A_KIND, FULL_HOUSE, FOUR_OF_A_KIND)
"""The categories of a game that has no straights or flushes."""
ACE_LOW = "A23456789TJQK"
STREETS = {"preflop": 0, "flop": 3, "turn": 4, "river": 5}
"""How many cards are on the board at each street."""
WHOLE_BOARD = STREETS["river"]
STUD_CARDS = 7
"""How many cards a seat ends with in stud."""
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
    """How many wild jokers the deck has."""

    # How five cards rank.
    categories: tuple[str, ...] = POKER_ORDER
    """Lowest first. Straights and flushes count only if they are listed."""
    wheel: bool = True
    """The highest face may also play below the lowest, to make a straight."""
    trips_beat_straight: bool = False
    lowball: bool = False
    """The hand that would rank lowest wins."""
    low_qualifier: str | None = None
    """In hi-lo, the highest face that an ace-to-five low may hold and take half the pot."""

    # Which five may play.
    hand_sizes: tuple[int, ...] = (5, 6, 7)
    """How many cards a player may hold, apart from the board."""
    board_sizes: tuple[int, ...] = (0,)
    hole_cards_played: int | None = None
    """Exactly this many of the five come from the hand. None allows any number."""
    seat_size: int = 5
    """The size of a hand in a showdown or a random deal, unless the caller gives one."""

    needs_bid: bool = False
    """A hand without a bid is a bad row, when hands are ranked."""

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
        if (self.has_wilds or not self.suited) and FIVE_OF_A_KIND not in order:
            order.append(FIVE_OF_A_KIND)
        if self.trips_beat_straight and STRAIGHT in order:
            order.remove(STRAIGHT)
            order.insert(order.index(THREE_OF_A_KIND), STRAIGHT)
        return tuple(order)

    @cached_property
    def deck(self) -> tuple[int, ...]:
        """The code of every card in the deck, in ascending order."""
        faces = sorted(map(FACES.index, self.faces))
        if not self.suited:
            return tuple(faces)
        natural_cards = [4 * face + suit for face in faces for suit in range(4)]
        return tuple(natural_cards + [JOKER] * self.jokers)

    @cached_property
    def low_half(self) -> "Game":
        """The game that ranks the low half of a hi-lo pot."""
        faces = "".join(face for face in ACE_LOW if face in self.faces)
        return replace(self, faces=faces, categories=GROUPS_ONLY, lowball=True, low_qualifier=None)

    @cached_property
    def scale(self) -> "Game":
        """This game with only the rules for how five cards rank.

        Games with equal scales, such as hold'em and Omaha, share their look-up tables.
        """
        ranking = ("faces", "suited", "wild", "jokers", "wheel", "lowball")
        rules = {name: getattr(self, name) for name in ranking}
        return Game("scale", categories=self.order, hand_sizes=(5,), **rules)

    @property
    def has_wilds(self) -> bool:
        return bool(self.wild or self.jokers)

    @property
    def has_board(self) -> bool:
        return max(self.board_sizes) > 0

    @property
    def board_may_be_unmarked(self) -> bool:
        """Whether a hand and its board may be written as one list of cards.

        They may if any five can play, since the score is then the same wherever the board begins.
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


def _unmet_requirements(game: Game) -> Iterator[str]:
    """Check what the evaluator takes for granted of a game, and word each thing that is not so."""
    faces = set(game.faces)
    if not faces <= set(FACES) or len(faces) < len(game.faces) or len(faces) < 6:
        yield f"faces must be 6 or more of {FACES}, each given once"
    if not set(game.wild) < faces:
        yield "wild must be some of the game's faces, and not all of them"
    if not 0 <= game.jokers <= 4:
        yield "jokers must be from 0 to 4"

    categories = set(game.categories)
    has_repeats = len(categories) < len(game.categories)
    if has_repeats or not set(GROUPS_ONLY) <= categories <= set(CATEGORY_NAMES):
        yield f"categories must be known names, once each, and include {', '.join(GROUPS_ONLY)}"

    hand_sizes = set(game.hand_sizes)
    board_sizes = set(game.board_sizes)
    if game.seat_size not in hand_sizes:
        yield (
            f"seat_size is {game.seat_size}, but hand_sizes allows only "
            f"{describe_sizes(game.hand_sizes)} cards: "
            "pass one of those as seat_size, the size of a hand in a showdown"
        )
    if not board_sizes or not board_sizes <= set(range(6)):
        yield "board_sizes must be from 0 to 5"

    played = game.hole_cards_played
    if played is None:
        totals = {hand + board for hand in hand_sizes for board in board_sizes}
        if 0 in hand_sizes or not totals <= {5, 6, 7}:
            yield "a hand and a board must make 5 to 7 cards, unless hole_cards_played is given"
    elif not (
        played in (1, 2, 3)
        and hand_sizes <= set(range(played, 8))
        and board_sizes <= set(range(5 - played, 6))
    ):
        yield (
            "hole_cards_played must be 1 to 3, from a hand of at most 7 cards, and the board must "
            "have enough cards to make five with them"
        )

    is_hi_lo = game.low_qualifier is not None
    if is_hi_lo and (game.low_qualifier not in faces or game.lowball):
        yield "low_qualifier must be one of the game's faces, in a game that is not lowball"

    if not game.suited:
        is_five_cards = hand_sizes == {5} and board_sizes == {0}
        has_groups_only = categories <= {*GROUPS_ONLY, FIVE_OF_A_KIND}
        if game.jokers or is_hi_lo or not is_five_cards or not has_groups_only:
            yield "a game without suits has five cards, and no board, joker, low, straight or flush"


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
        Game(
            "ace-to-five",
            "5 to 7 cards (razz); the lowest wins; ace low; no straights or flushes",
            faces=ACE_LOW,
            categories=GROUPS_ONLY,
            lowball=True,
        ),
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
            seat_size=7,
        ),
        Game("poker-jokers", "as poker, with up to two wild jokers, written `joker`", jokers=2),
        Game("deuces-wild", "as poker; every deuce is wild", wild="2"),
    ]
}


_ALSO_CALLED = {
    "camel": "camelcards aoc",
    "camel-jokers": "cameljokers jokers joker part2",
    "poker": "stud stud7 7cardstud sevencardstud draw 5carddraw fivecarddraw euler high",
    "holdem": "texas texasholdem nlh nlhe lhe flhe",
    "omaha": "plo plo4 plo5 plo6 potlimitomaha omahahi",
    "short-deck": "6plus sixplus 6 shortdeck",
    "ace-to-five": "razz a5 lowball",
    "deuce-to-seven": "27 27td tripledraw kansascity",
    "omaha-hi-lo": "o8 plo8 flo8 omaha8 bigo omahahilo",
    "stud-hi-lo": "stud8 studhilo",
}
"""Other names that people use for each game. They are never accepted, only used for a hint."""


def find_game(game: str | Game) -> Game:
    """The game of that name, in any letter case. A `Game` is returned as it is."""
    if isinstance(game, Game):
        return game
    if known := GAMES.get(str(game).lower()):
        return known
    from difflib import get_close_matches

    names = {alias: name for name in GAMES for alias in [name, *_ALSO_CALLED.get(name, "").split()]}
    letters_and_digits = "".join(filter(str.isalnum, str(game).lower()))
    close = get_close_matches(letters_and_digits, names, n=1)
    guess = f"Did you mean {names[close[0]]}? " if close else ""
    raise UsageError(f"there is no game {game!r}. {guess}The games are {', '.join(GAMES)}.")


GameSource = Literal["given", "stored", "default"]
"""Whether a job's game was named by the user, or by a result in its input, or by nobody."""


class ChosenGame(NamedTuple):
    game: Game
    source: GameSource


def choose_game(given: str | Game | None, default: str) -> ChosenGame:
    """The game that the user gave, or else the default, which is no evidence of what cards mean."""
    if given is None:
        return ChosenGame(GAMES[default], "default")
    return ChosenGame(find_game(given), "given")


def with_house_rules(game: Game, no_wheel: bool, trips_beat_straight: bool) -> Game:
    """A game with these rules added to any house rules that it has."""
    if not (no_wheel or trips_beat_straight):
        return game
    return replace(
        game,
        wheel=game.wheel and not no_wheel,
        trips_beat_straight=game.trips_beat_straight or trips_beat_straight,
    )


def find_seat_size(game: Game, seat_size: int | None) -> int:
    """The seat size that the user asked for, if the game allows it, or else the game's default."""
    if seat_size is None:
        return game.seat_size
    if seat_size not in game.hand_sizes:
        raise UsageError(f"a seat in {game.name} has {describe_sizes(game.hand_sizes)} cards")
    return seat_size
