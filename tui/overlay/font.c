#include "tui/overlay/font.h"

/* From the space to the tilde. Each base-32 digit is a row of five dots, from the top down. */
static const char glyphs[][GPUTOP_GLYPH_HEIGHT + 1] = {
	"",         "4444404",   "aa",      "aavavaa",   "4fke5u4",   "pp248jj",   "cik8lid",
	"44",       "2488842",   "8422248", "04lel4",    "044v44",    "00000448",  "000e",
	"0000004",  "11248gg",   "ehjlphe", "4c4444e",   "eh1248v",   "u11e11u",   "26aiv22",
	"vgu11he",  "egguhhe",   "v124888", "ehhehhe",   "ehhf11e",   "004004",    "00400448",
	"1248421",  "00v0v",     "g84248g", "eh12404",   "ehnlnge",   "4ahhvhh",   "uhhuhhu",
	"ehggghe",  "uhhhhhu",   "vgguggv", "vgguggg",   "ehgjhhe",   "hhhvhhh",   "e44444e",
	"11111he",  "hikokih",   "ggggggv", "hrllhhh",   "hpljhhh",   "ehhhhhe",   "uhhuggg",
	"ehhhlid",  "uhhukih",   "fgge11u", "v444444",   "hhhhhhe",   "hhhhaa4",   "hhhllrh",
	"hha4ahh",  "hha4444",   "v1248gv", "e88888e",   "gg84211",   "e22222e",   "4ah",
	"0000000v", "84",        "00e1fhf", "gguhhhu",   "00fgggf",   "11fhhhf",   "00ehvgf",
	"68u8888",  "00fhhhf1e", "gguhhhh", "40c444e",   "2062222ic", "ggiksih",   "c44444e",
	"00qllll",  "00uhhhh",   "00ehhhe", "00uhhhugg", "00fhhhf11", "00mpggg",   "00fge1u",
	"88u8887",  "00hhhhf",   "00hhaa4", "00hllla",   "00ha4ah",   "00hhhhf1e", "00v248v",
	"6448446",  "4444444",   "c44244c", "008l2",
};

bool
gputop_glyph_has_dot(char character, int column, int row)
{
	char digit = glyphs[(character >= ' ' && character <= '~' ? character : '?') - ' '][row];
	int dots = digit >= 'a' ? digit - 'a' + 10 : digit ? digit - '0' : 0;

	return dots >> (GPUTOP_GLYPH_WIDTH - 1 - column) & 1;
}
