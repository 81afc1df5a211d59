libinternal_la_SOURCES += \
	emulator/interpreter/interpreter.c emulator/interpreter/interpreter.h \
	emulator/runtime/abi.h \
	emulator/runtime/access.c emulator/runtime/access.h \
	emulator/runtime/arithmetic.h \
	emulator/runtime/atomic.c \
	emulator/runtime/barrier.c emulator/runtime/barrier.h \
	emulator/runtime/bounds.c emulator/runtime/bounds.h \
	emulator/runtime/buffer_shadow.c emulator/runtime/buffer_shadow.h \
	emulator/runtime/collective.c emulator/runtime/collective.h \
	emulator/runtime/fault.c emulator/runtime/fault.h \
	emulator/runtime/float_mode.h \
	emulator/runtime/formula.c \
	emulator/runtime/gather.c \
	emulator/runtime/group.c emulator/runtime/group.h \
	emulator/runtime/inactive_lane.c \
	emulator/runtime/launch.c emulator/runtime/launch.h \
	emulator/runtime/log.c emulator/runtime/log.h \
	emulator/runtime/objects.c emulator/runtime/objects.h \
	emulator/runtime/overflow.c emulator/runtime/overflow.h \
	emulator/runtime/program.c emulator/runtime/program.h \
	emulator/runtime/race/conflict.c \
	emulator/runtime/race/history.c emulator/runtime/race/history.h \
	emulator/runtime/race/order.c emulator/runtime/race/order.h \
	emulator/runtime/race/quick.h \
	emulator/runtime/race/race.c emulator/runtime/race/race.h \
	emulator/runtime/race/report.c \
	emulator/runtime/race/state.h \
	emulator/runtime/schedule.c emulator/runtime/schedule.h \
	emulator/runtime/timeout.c emulator/runtime/timeout.h \
	emulator/runtime/uninitialized.c emulator/runtime/uninitialized.h \
	emulator/runtime/variant.c \
	emulator/runtime/worker.h
EXTRA_DIST += emulator/runtime/abi.md
