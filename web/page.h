/* The page, which embed.py makes from web/page/. A saved report has its data between the two. */
#pragma once

extern const char gputop_page_head[];
extern const char gputop_page_tail[];
