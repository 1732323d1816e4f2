libviewer_a_SOURCES += web/report.h web/server.h

WEB_PAGE = \
	web/page/address.js web/page/parts/saving.js \
	web/page/charts.css web/page/charts/chart.js web/page/charts/histogram.js \
	web/page/charts/lane.js web/page/charts/overlay.js web/page/charts/plot.js \
	web/page/charts/time-chart.js web/page/data.js web/page/dom.js web/page/format.js \
	web/page/index.html web/page/main.js web/page/parts/frame-panel.js \
	web/page/parts/frames.js web/page/parts/header.js web/page/parts/hotspots.js \
	web/page/parts/keys.js web/page/parts/table.js web/page/parts/tracks.js \
	web/page/parts/widgets.js web/page/source.js web/page/state.js web/page/style.css \
	web/page/theme.js web/page/views/bottom-up.js web/page/views/compare.js \
	web/page/views/counters.js web/page/views/devices.js web/page/views/experiments.js \
	web/page/views/flame.js web/page/views/log.js web/page/views/memory.js \
	web/page/views/shaders.js web/page/views/summary.js \
	web/page/views/timeline.js web/page/zoom.js
UPLOT_FILES = LICENSE dist/uPlot.iife.min.js dist/uPlot.min.css

EXTRA_DIST += $(WEB_PAGE) web/embed.py web/eslint.config.js web/fetch web/lint \
	web/package-lock.json web/package.json web/page/types.d.ts web/tsconfig.json

# Also behind `report --show-frame --json`, so built without the server too.
libviewer_a_SOURCES += \
	web/api/api.c web/api/api.h web/api/controls.c web/api/frame.c web/api/log.c \
	web/api/query.c web/api/query.h web/api/session.c web/api/summary.c web/api/timeline.c \
	web/api/memory.c web/api/timeline_devices.c web/api/timeline_frames.c web/api/timeline_threads.c \
	web/api/tracks.c web/api/tracks.h web/api/tree.c

if HAVE_WEB
libviewer_a_SOURCES += \
	web/http/access.c web/http/access.h \
	web/http/clients.c web/http/clients.h web/http/download.c web/http/download.h \
	web/http/listener.c web/http/listener.h \
	web/http/peer.c web/http/peer.h web/http/request.c web/http/request.h \
	web/http/response.c web/http/response.h web/http/sse.c web/http/sse.h web/http/work.c \
	web/http/work.h web/metrics.c web/metrics.h web/page.h web/report.c web/server.c \
	web/snapshot.c web/snapshot.h
nodist_libviewer_a_SOURCES += web/embedded.c
CLEANFILES += web/embedded.c
else
libviewer_a_SOURCES += web/absent.c
endif

web/embedded.c: $(WEB_PAGE) web/embed.py web/package-lock.json | web-uplot
	$(AM_V_GEN)$(MKDIR_P) web && \
		$(PYTHON) $(srcdir)/web/embed.py $(srcdir)/web/page $(uplotdir) >$@.tmp && mv $@.tmp $@

web-uplot:
if FETCH_UPLOT
	$(AM_V_at)NPM='$(NPM)' $(srcdir)/web/fetch web/npm --omit=dev
endif

# With uPlot in it, a tarball builds without npm.
dist-hook: web-dist
web-dist: web-uplot
	for file in $(UPLOT_FILES); do \
		install -D -m 644 $(uplotdir)/$$file $(distdir)/web/uplot/$$file || exit 1; \
	done

distclean-local: web-distclean
web-distclean:
	rm -rf web/npm web/node

.PHONY: web-uplot web-dist web-distclean
