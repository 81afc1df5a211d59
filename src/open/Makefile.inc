libinternal_la_SOURCES += src/open/open.c
