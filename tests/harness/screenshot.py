"""Draws a pyte screen as a PNG, for the manual and for looking at a change."""

from PIL import Image, ImageDraw, ImageFont

WIDTH, HEIGHT, MARGIN = 9, 18, 10
FOREGROUND, BACKGROUND = "#d8d8d8", "#16181c"
NAMED = {"brown": "#c8a000", "blue": "#4070d0", "cyan": "#00b0b0", "green": "#30b050"}


def colour(name, default):
    if name == "default":
        return default
    return f"#{name}" if set(name) <= set("0123456789abcdef") else NAMED.get(name, name)


def draw_cell(draw, cell, left, top, font):
    ink, paper = colour(cell.fg, FOREGROUND), colour(cell.bg, BACKGROUND)
    if cell.reverse:
        ink, paper = paper, ink
    right, bottom = left + WIDTH - 1, top + HEIGHT - 1
    draw.rectangle((left, top, right, bottom), paper)
    code = ord(cell.data[0]) if cell.data else 0
    # Terminals draw the block elements themselves, so that they meet.
    if 0x2581 <= code <= 0x2588:
        draw.rectangle((left, bottom + 1 - HEIGHT * (code - 0x2580) // 8, right, bottom), ink)
    elif 0x2589 <= code <= 0x258f:
        draw.rectangle((left, top, left + WIDTH * (0x2590 - code) // 8 - 1, bottom), ink)
    elif code == 0x2592:
        draw.point([(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)
                    if (x + y) % 2], ink)
    else:
        draw.text((left, top), cell.data, ink, font)
    if cell.underscore:
        draw.line((left, bottom, right, bottom), ink)


def save(screen, path):
    fonts = [ImageFont.truetype(f"DejaVuSansMono{style}.ttf", 15) for style in ("", "-Bold")]
    size = (screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN)
    image = Image.new("RGB", size, BACKGROUND)
    draw = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            draw_cell(draw, cell, MARGIN + x * WIDTH, MARGIN + y * HEIGHT, fonts[cell.bold])
    image.quantize(128, Image.FASTOCTREE).save(path, optimize=True)
