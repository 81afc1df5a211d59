/* Numbers, values, data, arrays, dictionaries, sets and JSON. */
#import "check.h"

TEST(numbers_convert_and_compare_by_value) {
    CHECK(@(ULLONG_MAX).unsignedLongLongValue == ULLONG_MAX && @(-1).unsignedCharValue == 255);
    CHECK(@(2.75).intValue == 2 && @(0.5).boolValue && @(0.1F).floatValue == 0.1F);
    CHECK([@1 isEqual:@1.0] && @(1).hash == @(1.0).hash && [@YES isEqual:@1]);
    CHECK([@(-1) compare:@(ULLONG_MAX)] == NSOrderedAscending);
    CHECK(strcmp(@(1.5F).objCType, "f") == 0 &&
          [NSNumber numberWithBool:YES] == [NSNumber numberWithBool:YES]);
    EQUAL(@(0.1).stringValue, @"0.1");
}

TEST(values_hold_any_struct) {
    typedef struct {
        char tag;
        double weights[2];
        union {
            short small;
            const int *pointer;
        } rest;
        char last;
    } record;
    const record in = {'a', {1, 2}, {.small = 3}, 'z'};
    record out = {0};
    NSValue *value = [NSValue valueWithBytes:&in objCType:@encode(record)];
    [value getValue:&out size:sizeof out];
    CHECK(out.weights[1] == 2 && out.last == 'z');
    CHECK([NSValue valueWithPointer:&in].pointerValue == &in);
    CHECK([NSValue valueWithRange:NSMakeRange(1, 2)].rangeValue.length == 2);
    RAISES(NSInvalidArgumentException, value.pointerValue);
}

TEST(data_grows_with_zeroes_and_is_edited) {
    NSMutableData *data = [NSMutableData dataWithLength:2];
    [data appendBytes:"abc" length:3];
    [data appendData:data];
    data.length = 4;
    data.length = 6;
    EQUAL(data, [NSData dataWithBytes:"\0\0ab\0\0" length:6]);
    [data replaceBytesInRange:NSMakeRange(0, 2) withBytes:"xyz" length:3];
    [data replaceBytesInRange:NSMakeRange(6, 2) withBytes:"12"];
    EQUAL([data subdataWithRange:NSMakeRange(2, 6)], [NSData dataWithBytes:"zab\00012" length:6]);
    RAISES(NSRangeException, [data subdataWithRange:NSMakeRange(2, 7)]);
    char bytes[] = "mine";
    CHECK([NSData dataWithBytesNoCopy:bytes length:4 freeWhenDone:NO].bytes == bytes);
}

TEST(arrays_are_read_and_edited) {
    NSMutableArray<NSNumber *> *array = [NSMutableArray arrayWithObjects:@3, @1, nil];
    NSArray *copy = AUTORELEASED([array copy]);
    array[2] = @2;
    array[0] = @4;
    [array insertObject:@1 atIndex:0];
    EQUAL(array, (@[ @1, @4, @1, @2 ]));
    EQUAL(copy, (@[ @3, @1 ]));
    EQUAL([array sortedArrayUsingSelector:@selector(compare:)], (@[ @1, @1, @2, @4 ]));
    EQUAL(array.reverseObjectEnumerator.allObjects, (@[ @2, @1, @4, @1 ]));
    CHECK([array indexOfObject:@2.0] == 3 && [array indexOfObject:@9] == NSNotFound);
    [array removeObject:@1];
    [array addObjectsFromArray:array];
    [array sortUsingComparator:^(NSNumber *a, NSNumber *b) {
        return [b compare:a];
    }];
    EQUAL([array componentsJoinedByString:@"+"], @"4+4+2+2");
    [array removeObjectsInRange:NSMakeRange(1, 2)];
    EQUAL(array.description, @"(\n    4,\n    2\n)");
    RAISES(NSRangeException, array[2]);
    RAISES(NSInvalidArgumentException, [array addObject:nil]);
    [array removeAllObjects];
    CHECK(array.count == 0 && array.lastObject == nil);
}

static void grow_while_reading(NSMutableArray *array) {
    for (id item in array)
        [array addObject:item];
}

TEST(for_in_visits_everything_and_notices_changes) {
    int sum = 0;
    for (NSNumber *number in @[ @1, @2 ])
        sum += number.intValue;
    for (NSNumber *key in @{@10 : @0, @20 : @0})
        sum += key.intValue;
    for (NSNumber *member in [NSSet setWithObjects:@100, @100, @200, nil].objectEnumerator)
        sum += member.intValue;
    CHECK(sum == 333);
    RAISES(NSGenericException, grow_while_reading([NSMutableArray arrayWithObjects:@1, @2, nil]));
}

TEST(a_dictionary_agrees_with_a_plain_table_under_many_changes) {
    enum { KEYS = 257 };
    int table[KEYS] = {0};
    NSMutableDictionary<NSNumber *, NSNumber *> *dictionary = [NSMutableDictionary dictionary];
    unsigned random = 1;
    for (int step = 1; step < 5000; step++) {
        random = (random * 1103515245U) + 12345;
        const unsigned key = (random >> 8) % KEYS;
        table[key] = random >> 30 == 0 ? 0 : step;
        dictionary[@(key)] = table[key] != 0 ? @(step) : nil;
    }
    NSUInteger count = 0;
    for (int key = 0; key < KEYS; key++) {
        CHECK(dictionary[@(key)].intValue == table[key]);
        count += table[key] != 0;
    }
    CHECK(dictionary.count == count && dictionary.allValues.count == count);
}

TEST(a_dictionary_copies_its_keys) {
    NSMutableString *key = [NSMutableString stringWithString:@"b"];
    NSMutableDictionary *dictionary = AUTORELEASED([@{@"a" : @"x y"} mutableCopy]);
    dictionary[key] = @2;
    [key setString:@"c"];
    EQUAL(dictionary, ([NSDictionary dictionaryWithObjectsAndKeys:@2, @"b", @"x y", @"a", nil]));
    EQUAL(dictionary.description, @"{\n    a = \"x y\";\n    b = 2;\n}");
    CHECK(![dictionary isEqual:@{@"a" : @"x y", @"b" : @3}]);
}

TEST(a_cache_is_shared_by_threads) {
    NSCache<NSNumber *, NSString *> *cache = AUTORELEASED([NSCache new]);
    dispatch_apply(200, DISPATCH_APPLY_AUTO, ^(size_t i) {
        [cache setObject:@(i).stringValue forKey:@(i)];
        if (i % 2 == 1)
            [cache removeObjectForKey:@(i)];
    });
    EQUAL([cache objectForKey:@198], @"198");
    EQUAL([cache objectForKey:@199], nil);
}

TEST(borrowed_bytes_go_back_to_their_deallocator) {
    static char bytes[3];
    __block NSUInteger returned = 0;
    NSData *data = [[NSData alloc] initWithBytesNoCopy:bytes
                                                length:sizeof bytes
                                           deallocator:^(void *given, NSUInteger length) {
                                               returned += given == bytes ? length : 0;
                                           }];
    CHECK(data.length == 3 && returned == 0);
    DROP(data);
    CHECK(returned == 3);
}

TEST(sets_combine) {
    NSMutableSet *set = [NSMutableSet setWithArray:@[ @1, @2, @3, @3 ]];
    [set unionSet:[NSSet setWithObject:@4]];
    [set minusSet:[NSSet setWithObject:@1]];
    [set intersectSet:[NSSet setWithObjects:@1, @2, @4, nil]];
    EQUAL([set.allObjects sortedArrayUsingSelector:@selector(compare:)], (@[ @2, @4 ]));
    CHECK([set containsObject:@2] && ![set containsObject:@3]);
    CHECK([[NSSet setWithObject:@4] isSubsetOfSet:set] && ![set isSubsetOfSet:[NSSet set]]);
}

static id parse(NSString *text, NSStringEncoding encoding, NSError **error) {
    return [NSJSONSerialization JSONObjectWithData:[text dataUsingEncoding:encoding]
                                           options:0
                                             error:error];
}

TEST(json_is_read_and_written) {
    NSString *text = @"{\"a\":[1,2.5,true,null],\"b\":\"é\"}";
    id wanted = @{@"b" : @"é", @"a" : @[ @1, @2.5, @YES, NSNull.null ]};
    EQUAL(parse(text, NSUTF8StringEncoding, NULL), wanted);
    EQUAL(parse(text, NSUTF16StringEncoding, NULL), wanted);
    EQUAL([NSJSONSerialization dataWithJSONObject:wanted
                                          options:NSJSONWritingSortedKeys
                                            error:NULL],
          [text dataUsingEncoding:NSUTF8StringEncoding]);
    EQUAL(parse(@"[1000000000000000000000000000000]", NSUTF8StringEncoding, NULL), @[ @1e30 ]);
    NSError *error = nil;
    CHECK(parse(@"{\n\"a\":}", NSUTF8StringEncoding, &error) == nil && error.code == 3840);
    CHECK([error.localizedDescription containsString:@"line 2"]);
    CHECK(![NSJSONSerialization isValidJSONObject:@[ @(NAN) ]]);
    RAISES(NSInvalidArgumentException, [NSJSONSerialization dataWithJSONObject:@{
               @1 : @2
           }
                                                                       options:0
                                                                         error:NULL]);
}

TEST(dictionaries_are_searched_by_value) {
    NSMutableDictionary *ages = [NSMutableDictionary dictionaryWithDictionary:@{
        @"a" : @3,
        @"b" : @1,
        @"c" : @2
    }];
    EQUAL([ages allKeysForObject:@1], @[ @"b" ]);
    NSArray *order = [ages keysSortedByValueUsingComparator:^(NSNumber *a, NSNumber *b) {
        return [a compare:b];
    }];
    EQUAL(order, @[ @"b", @"c", @"a" ]);
    [ages enumerateKeysAndObjectsUsingBlock:^(id key, __unused id age, __unused BOOL *stop) {
        [ages removeObjectForKey:key];
    }];
    CHECK(ages.count == 0);
    [ages setDictionary:@{@"d" : @4}];
    EQUAL(ages, @{@"d" : @4});
}

TEST(arrays_are_walked_backwards_and_copied_deeply) {
    NSMutableString *word = [NSMutableString stringWithString:@"a"];
    NSArray *copy = AUTORELEASED([[NSArray alloc] initWithArray:(@[ word, @"b" ]) copyItems:YES]);
    [copy enumerateObjectsWithOptions:NSEnumerationReverse
                           usingBlock:^(NSString *item, NSUInteger index, __unused BOOL *stop) {
                               [word appendFormat:@"%@%lu", item, index];
                           }];
    EQUAL(word, @"ab1a0");
}

static int advance(int *counter) {
    return (*counter)++;
}

TEST(macros_evaluate_their_arguments_once) {
    int next = -5;
    CHECK(ABS(advance(&next)) == 5);
    CHECK(MAX(advance(&next), MIN(-9, 0)) == -4);
    CHECK(MIN(advance(&next), 0) == -3);
    CHECK(next == -2);
    CHECK(NSEqualRanges(NSIntersectionRange(NSMakeRange(1, 4), NSMakeRange(3, 9)),
                        NSMakeRange(3, 2)));
    CHECK(NSEqualRanges(NSUnionRange(NSMakeRange(1, 1), NSMakeRange(3, 9)), NSMakeRange(1, 11)));
}
