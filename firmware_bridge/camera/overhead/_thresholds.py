"""Every number that decides what an overhead camera makes of its pictures.

Times are in seconds, so that they hold at any frame rate. Brightness is a natural logarithm, so a
step of 0.1 is a tenth more light, however bright the room is.

After changing one, run `./run bench felts chips overhead`.
"""

# Comparing pictures.
SCENE_PIXELS = 480  # The whole picture is compared at this size, along its longer side.
VIEW_PIXELS = 96  # A box or a spot is compared at this size, along its shorter side.
MARGIN = 0.45  # It is seen with this part of that side all round it, for what lies across its line.
DARK_LEVEL = 24  # Added to each level of 255, or a sensor's noise in the dark would be edges.
FAINTEST_EDGE = 0.16  # A smaller step in brightness is noise, or the soft rim of a shadow.
EDGE_RATIO = 2.0  # An edge has come or gone when it is this many times stronger or weaker.
TINT = 9, 0.11  # A colour has changed by so many levels, plus this part of its brightness.
DEEPEST_SHADOW = 0.95  # A greater change of brightness alone is a thing, and not the light.
FLICKER, STIR = 0.07, 0.1  # What changes so much between frames may be moving, and is.
TREMOR = 0.5  # A trembling camera changes the brightness at an edge by up to this part of the edge.
SPECK = 0.004  # A change in less than this part of a box is nothing.
SAME, UNCHANGED = 0.02, 0.1  # With less changed, a patch is just as it was, or much as it was.
FAINTEST_PRINT = 0.04  # Print stands out from the cloth round it by at least so much.
FAINTEST_OUTLINE = 0.06  # So does the outline of a hand, even on cloth of its own colour.
PRINT_SHOWING = 0.5  # Print is in view if so much of its contrast is, after the camera's blur.
FADED = 0.75  # With less of its contrast left in any shape, print is covered, and not shifted.
CLOTH = 0.7, 0.25  # A patch is cloth if this part has the cloth's colour, within this brightness.

# Arms.
GAP = 2  # Changes that are within twice so many pixels of each other belong to one thing.
LARGEST_PILE = 2.8  # A thing of more cards' area is an arm, even if it isn't seen to reach in.
OUTLINED = 0.1  # A thing has new edges on this part of its rim. A patch of light has none.
GHOST = 0.5  # With fewer new edges than this for each one lost, it is where a thing used to be.
HIDING = 0.06  # An arm hides a box or a spot when it covers this part of it.

# Cards. Lengths are parts of a card's width, and areas of its area, unless they say otherwise.
FIRST_GUESS = 0.5  # Until a card has been read, it is taken for this part of its box's width.
SMALLEST_INDEX = 0.06  # No index is a smaller part of its box's width.
INDEX_PIXELS = 16  # The finder is shown indices at this height. The reader gets every pixel.
MOST_ZOOM = 1.6  # Enlarging a picture any further shows a network nothing more.
INDEX_SIZES = 0.6, 1.6  # Against the deck's, the least and the most height of a true index.
PLAIN_INDEX = 24  # An index of fewer pixels is checked against the card's pips.
BLURRED_INDEX = 16.5  # With fewer still, a 3 is believed only if its pips are counted.
LEANING = 0.75  # A count of pips can't be under a rank that an index leans to so surely.
DOUBT = 0.05  # A court card is named when its corners' doubts multiply to less.
SAME_PLACE = 0.25  # An index that has shifted by less than this part of its height hasn't moved.
SAME_INDEX = 0.97  # Two views of one index correlate so well, and those of two indices don't.
SAME_CARD = 0.15  # Two faces that read alike, with their middles this close, are one.
OVERHANG = 0.25  # A card's middle may lie so far outside its box, if no other box is nearer.
ON_THE_LINE = 0.08  # Between two boxes this evenly, it belongs to the first that lists it.
FACE, NO_FACE = 0.6, 0.3  # The spotter's scores for what surely is a face, and surely isn't.
UNREAD_ALONE, UNREAD_IN_PILE = 0.45, 0.22  # So much face that no card accounts for is a card.
STICKING_OUT = 0.06  # So much of a card must be clear of the others, to tell whether it is there.
SPREAD = 4  # A pile has grown if it covers so many times more new felt than it has bared.
READABLE_INDEX = 14  # The marking page warns of an index that is fewer pixels tall,
READABLE_CARD, READABLE_JUMBO = 55, 40  # and of a standard or jumbo card that is narrower.

# Chips.
SPOT_PIXELS = 44, 90, 180  # A spot is searched at each of these widths, for chips of any size.
CHIP_ZOOM = 1.1  # Enlarging it further would find only letters: no chip is so few pixels wide.
NARROW_CHIP = 0.3  # What is a smaller part of its spot's width is more often a printed figure.
WIDEST_CHIP = 0.8  # What is a larger part of its spot's width is the spot's own printed circle.
CHIP, SURE_CHIP = 0.35, 0.92  # The spotter's least score: for what is round, and for anything.
NEW_CHIP = 0.2  # Less will do for something round that wasn't there when the spot was bare.
DOUBTFUL_CHIP = 0.15, 0.5  # Between these scores, chips and print are both found.
PLAIN_CHIP = 0.65  # A disc that the spotter passes over may be a chip, up to this part of its spot,
OWN_COLOUR = 0.2  # if its colour differs by so much from all the cloth and print round it.
WELL_INSIDE = 0.7  # The middle of a chip that isn't sure is so many of its radii inside its spot.
CHIPS_PART = 0.04, 0.5  # A stack that leaves changes so much of its spot, and an arm more.
NEW = 0.08  # So much of a chip differs from the bare spot, even if it has the cloth's colour.
PLAINLY_NEW = 0.2  # A rough circle needs more, since noise in the print can make one.
ROUND, SURELY_ROUND = 0.2, 0.65  # A chip shows so much of a circle: if it is new, and otherwise.
GONE, SURELY_GONE = 0.5, 0.8  # So many more signs of a stack were in the view that passed for bare.

# The camera.
DARKNESS = 30  # A picture with next to nothing brighter than this level is too dark.
FEWEST_LANDMARKS = 16  # With fewer corners in the print and the furniture, no knock can be seen.
IN_PLACE = 0.8  # A landmark is in its place if it correlates so well with the reference.
DROP = 0.7  # The camera may have moved when those in place fall to this part of their number.
LOST, FOUND = 0.15, 0.4  # With this part in place the view is lost, and with this it is found.
FARTHEST_KNOCK = 0.15  # A greater part of the picture's width might put one seat on the next.
IN_VIEW = 0.7  # So much of every box must still be in the picture after a knock.

# Time.
FRAME_S = 0.045  # A frame that comes sooner after the last is skipped.
STILL_S = 0.06  # A box in which nothing stirs for so long is at rest.
AGAIN_S = 0.15  # After its first two looks, a box that is still unclear gets one this often.
PATIENCE_S = 1.2  # It gets them for so long. A face that is still unread is then `??`.
HELD_S = 1.2  # A card that lies still for so long has been laid, even with a hand in its box.
RETRY_S = 0.6  # A box that stays hidden is looked at this often.
SURVEY_S = 2.5  # A box is checked this often for a change too fine to stir the whole picture.
SLEEVE_S = 5.0  # Cloth that isn't as it was when bare may be a sleeve, until it is still so long.
ARM_S = 30.0  # What doesn't stir at all for so long is no arm, but something that was put down.
SEARCH_S = 0.4  # A view that is lost is searched for this often.
BLIND_S = 0.6  # It is reported once it has been lost for so long.
