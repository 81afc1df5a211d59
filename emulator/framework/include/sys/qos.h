/* Quality-of-service classes, which Foil accepts and ignores. */
#ifndef FOIL_METAL_SYS_QOS_H
#define FOIL_METAL_SYS_QOS_H

typedef enum {
    QOS_CLASS_UNSPECIFIED = 0,
    QOS_CLASS_BACKGROUND = 0x09,
    QOS_CLASS_UTILITY = 0x11,
    QOS_CLASS_DEFAULT = 0x15,
    QOS_CLASS_USER_INITIATED = 0x19,
    QOS_CLASS_USER_INTERACTIVE = 0x21,
} qos_class_t;

static inline int pthread_set_qos_class_self_np(qos_class_t quality, int priority) {
    (void)quality;
    (void)priority;
    return 0;
}

#endif
