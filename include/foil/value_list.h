/* Applies FOIL_VALUE to each argument of FOIL_INPUTS. Nothing here is for direct use. */
#ifndef FOIL_VALUE_LIST_H
#define FOIL_VALUE_LIST_H

#define FOIL_PICK_(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, _16, _17,     \
                   _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, _33, \
                   _34, _35, _36, _37, _38, _39, _40, _41, _42, _43, _44, _45, _46, _47, _48, _49, \
                   _50, _51, _52, _53, _54, _55, _56, _57, _58, _59, _60, _61, _62, _63, _64, n,   \
                   ...)                                                                            \
    n
#define FOIL_ARITY_(...)                                                                           \
    FOIL_PICK_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48,    \
               47, 46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, \
               26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5,  \
               4, 3, 2, 1, 0)
#define FOIL_EACH_(n, ...) FOIL_EACH_OF_(n, __VA_ARGS__)
#define FOIL_EACH_OF_(n, ...) FOIL_EACH_##n##_(__VA_ARGS__)

#define FOIL_EACH_1_(x) FOIL_VALUE(x)
#define FOIL_EACH_2_(x, ...) FOIL_VALUE(x), FOIL_EACH_1_(__VA_ARGS__)
#define FOIL_EACH_3_(x, ...) FOIL_VALUE(x), FOIL_EACH_2_(__VA_ARGS__)
#define FOIL_EACH_4_(x, ...) FOIL_VALUE(x), FOIL_EACH_3_(__VA_ARGS__)
#define FOIL_EACH_5_(x, ...) FOIL_VALUE(x), FOIL_EACH_4_(__VA_ARGS__)
#define FOIL_EACH_6_(x, ...) FOIL_VALUE(x), FOIL_EACH_5_(__VA_ARGS__)
#define FOIL_EACH_7_(x, ...) FOIL_VALUE(x), FOIL_EACH_6_(__VA_ARGS__)
#define FOIL_EACH_8_(x, ...) FOIL_VALUE(x), FOIL_EACH_7_(__VA_ARGS__)
#define FOIL_EACH_9_(x, ...) FOIL_VALUE(x), FOIL_EACH_8_(__VA_ARGS__)
#define FOIL_EACH_10_(x, ...) FOIL_VALUE(x), FOIL_EACH_9_(__VA_ARGS__)
#define FOIL_EACH_11_(x, ...) FOIL_VALUE(x), FOIL_EACH_10_(__VA_ARGS__)
#define FOIL_EACH_12_(x, ...) FOIL_VALUE(x), FOIL_EACH_11_(__VA_ARGS__)
#define FOIL_EACH_13_(x, ...) FOIL_VALUE(x), FOIL_EACH_12_(__VA_ARGS__)
#define FOIL_EACH_14_(x, ...) FOIL_VALUE(x), FOIL_EACH_13_(__VA_ARGS__)
#define FOIL_EACH_15_(x, ...) FOIL_VALUE(x), FOIL_EACH_14_(__VA_ARGS__)
#define FOIL_EACH_16_(x, ...) FOIL_VALUE(x), FOIL_EACH_15_(__VA_ARGS__)
#define FOIL_EACH_17_(x, ...) FOIL_VALUE(x), FOIL_EACH_16_(__VA_ARGS__)
#define FOIL_EACH_18_(x, ...) FOIL_VALUE(x), FOIL_EACH_17_(__VA_ARGS__)
#define FOIL_EACH_19_(x, ...) FOIL_VALUE(x), FOIL_EACH_18_(__VA_ARGS__)
#define FOIL_EACH_20_(x, ...) FOIL_VALUE(x), FOIL_EACH_19_(__VA_ARGS__)
#define FOIL_EACH_21_(x, ...) FOIL_VALUE(x), FOIL_EACH_20_(__VA_ARGS__)
#define FOIL_EACH_22_(x, ...) FOIL_VALUE(x), FOIL_EACH_21_(__VA_ARGS__)
#define FOIL_EACH_23_(x, ...) FOIL_VALUE(x), FOIL_EACH_22_(__VA_ARGS__)
#define FOIL_EACH_24_(x, ...) FOIL_VALUE(x), FOIL_EACH_23_(__VA_ARGS__)
#define FOIL_EACH_25_(x, ...) FOIL_VALUE(x), FOIL_EACH_24_(__VA_ARGS__)
#define FOIL_EACH_26_(x, ...) FOIL_VALUE(x), FOIL_EACH_25_(__VA_ARGS__)
#define FOIL_EACH_27_(x, ...) FOIL_VALUE(x), FOIL_EACH_26_(__VA_ARGS__)
#define FOIL_EACH_28_(x, ...) FOIL_VALUE(x), FOIL_EACH_27_(__VA_ARGS__)
#define FOIL_EACH_29_(x, ...) FOIL_VALUE(x), FOIL_EACH_28_(__VA_ARGS__)
#define FOIL_EACH_30_(x, ...) FOIL_VALUE(x), FOIL_EACH_29_(__VA_ARGS__)
#define FOIL_EACH_31_(x, ...) FOIL_VALUE(x), FOIL_EACH_30_(__VA_ARGS__)
#define FOIL_EACH_32_(x, ...) FOIL_VALUE(x), FOIL_EACH_31_(__VA_ARGS__)
#define FOIL_EACH_33_(x, ...) FOIL_VALUE(x), FOIL_EACH_32_(__VA_ARGS__)
#define FOIL_EACH_34_(x, ...) FOIL_VALUE(x), FOIL_EACH_33_(__VA_ARGS__)
#define FOIL_EACH_35_(x, ...) FOIL_VALUE(x), FOIL_EACH_34_(__VA_ARGS__)
#define FOIL_EACH_36_(x, ...) FOIL_VALUE(x), FOIL_EACH_35_(__VA_ARGS__)
#define FOIL_EACH_37_(x, ...) FOIL_VALUE(x), FOIL_EACH_36_(__VA_ARGS__)
#define FOIL_EACH_38_(x, ...) FOIL_VALUE(x), FOIL_EACH_37_(__VA_ARGS__)
#define FOIL_EACH_39_(x, ...) FOIL_VALUE(x), FOIL_EACH_38_(__VA_ARGS__)
#define FOIL_EACH_40_(x, ...) FOIL_VALUE(x), FOIL_EACH_39_(__VA_ARGS__)
#define FOIL_EACH_41_(x, ...) FOIL_VALUE(x), FOIL_EACH_40_(__VA_ARGS__)
#define FOIL_EACH_42_(x, ...) FOIL_VALUE(x), FOIL_EACH_41_(__VA_ARGS__)
#define FOIL_EACH_43_(x, ...) FOIL_VALUE(x), FOIL_EACH_42_(__VA_ARGS__)
#define FOIL_EACH_44_(x, ...) FOIL_VALUE(x), FOIL_EACH_43_(__VA_ARGS__)
#define FOIL_EACH_45_(x, ...) FOIL_VALUE(x), FOIL_EACH_44_(__VA_ARGS__)
#define FOIL_EACH_46_(x, ...) FOIL_VALUE(x), FOIL_EACH_45_(__VA_ARGS__)
#define FOIL_EACH_47_(x, ...) FOIL_VALUE(x), FOIL_EACH_46_(__VA_ARGS__)
#define FOIL_EACH_48_(x, ...) FOIL_VALUE(x), FOIL_EACH_47_(__VA_ARGS__)
#define FOIL_EACH_49_(x, ...) FOIL_VALUE(x), FOIL_EACH_48_(__VA_ARGS__)
#define FOIL_EACH_50_(x, ...) FOIL_VALUE(x), FOIL_EACH_49_(__VA_ARGS__)
#define FOIL_EACH_51_(x, ...) FOIL_VALUE(x), FOIL_EACH_50_(__VA_ARGS__)
#define FOIL_EACH_52_(x, ...) FOIL_VALUE(x), FOIL_EACH_51_(__VA_ARGS__)
#define FOIL_EACH_53_(x, ...) FOIL_VALUE(x), FOIL_EACH_52_(__VA_ARGS__)
#define FOIL_EACH_54_(x, ...) FOIL_VALUE(x), FOIL_EACH_53_(__VA_ARGS__)
#define FOIL_EACH_55_(x, ...) FOIL_VALUE(x), FOIL_EACH_54_(__VA_ARGS__)
#define FOIL_EACH_56_(x, ...) FOIL_VALUE(x), FOIL_EACH_55_(__VA_ARGS__)
#define FOIL_EACH_57_(x, ...) FOIL_VALUE(x), FOIL_EACH_56_(__VA_ARGS__)
#define FOIL_EACH_58_(x, ...) FOIL_VALUE(x), FOIL_EACH_57_(__VA_ARGS__)
#define FOIL_EACH_59_(x, ...) FOIL_VALUE(x), FOIL_EACH_58_(__VA_ARGS__)
#define FOIL_EACH_60_(x, ...) FOIL_VALUE(x), FOIL_EACH_59_(__VA_ARGS__)
#define FOIL_EACH_61_(x, ...) FOIL_VALUE(x), FOIL_EACH_60_(__VA_ARGS__)
#define FOIL_EACH_62_(x, ...) FOIL_VALUE(x), FOIL_EACH_61_(__VA_ARGS__)
#define FOIL_EACH_63_(x, ...) FOIL_VALUE(x), FOIL_EACH_62_(__VA_ARGS__)
#define FOIL_EACH_64_(x, ...) FOIL_VALUE(x), FOIL_EACH_63_(__VA_ARGS__)

#endif
