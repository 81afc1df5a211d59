/* Strings, by Foundation's documentation and the C standard's printf. */
#import "check.h"

#define FORMAT(...) ([NSString stringWithFormat:__VA_ARGS__])
#define RANGE(range, location, length) CHECK(NSEqualRanges(range, NSMakeRange(location, length)))

TEST(formats_take_objects_and_every_kind_of_number) {
    EQUAL(FORMAT(@"%@ %@ %@ %s %%", @"é", @3, (id)nil, "c"), @"é 3 (null) c %");
    EQUAL(FORMAT(@"%d %lu %lld %zu %hhd", -1, ULONG_MAX, LLONG_MIN, (size_t)4, (signed char)-2),
          @"-1 18446744073709551615 -9223372036854775808 4 -2");
    EQUAL(FORMAT(@"%05.1f|%-4d|%#x|%+.2e|%g|%Lf", 2.25, 7, 255, 1234.5, 0.5F, 1.0L),
          @"002.2|7   |0xff|+1.23e+03|0.5|1.000000");
    EQUAL(FORMAT(@"%*d|%.*s|%-3s|%3s|%c%C|%p", 3, 1, 2, "abc", "a", "é", 'x', (unichar)0x3b1, NULL),
          @"  1|ab|a  |  é|xα|0x0");
    EQUAL([@"a" stringByAppendingFormat:@"%d", 1], @"a1");
}

TEST(ranges_count_utf16_units) {
    NSString *text = @"aé😀z😀";
    CHECK(text.length == 7 && [text lengthOfBytesUsingEncoding:NSUTF8StringEncoding] == 12);
    const unichar units[] = {'a', 0xe9, 0xd83d, 0xde00, 'z', 0xd83d, 0xde00};
    for (int i = 0; i < 14; i++)
        CHECK([text characterAtIndex:i * 5 % 7] == units[i * 5 % 7]);
    EQUAL([NSString stringWithCharacters:units length:7], text);
    RANGE([text rangeOfString:@"😀"], 2, 2);
    RANGE([text rangeOfString:@"😀" options:NSBackwardsSearch], 5, 2);
    RANGE([text rangeOfString:@"É" options:NSCaseInsensitiveSearch], 1, 1);
    RANGE([text rangeOfString:@"z" options:0 range:NSMakeRange(0, 4)], NSNotFound, 0);
    EQUAL([text substringWithRange:NSMakeRange(1, 4)], @"é😀z");
    EQUAL([text substringFromIndex:7], @"");
    RAISES(NSRangeException, [text substringToIndex:8]);
    RAISES(NSRangeException, [text characterAtIndex:7]);
}

TEST(strings_compare_and_search) {
    CHECK([@"a" compare:@"b"] == NSOrderedAscending && [@"ab" compare:@"a"] == NSOrderedDescending);
    CHECK([@"ÉA" caseInsensitiveCompare:@"éa"] == NSOrderedSame);
    CHECK([@"f9" compare:@"f10" options:NSNumericSearch] == NSOrderedAscending);
    CHECK([@"abcab" hasPrefix:@"ab"] && [@"abcab" hasSuffix:@"cab"] &&
          [@"abc" containsString:@"b"]);
    CHECK(![@"abc" hasPrefix:@"b"] && ![@"abc" hasSuffix:@"b"] && ![@"abc" hasPrefix:@""]);
    CHECK(![@"a" isEqualToString:nil] && ![@"1" isEqual:@1] && ![@"a" isEqual:@"ab"]);
    RAISES(NSInvalidArgumentException, [@"a" stringByAppendingString:nil]);
    RAISES(NSInvalidArgumentException, [@"a" stringByAppendingString:(id) @1]);
}

TEST(strings_split_trim_and_replace) {
    NSCharacterSet *space = NSCharacterSet.whitespaceAndNewlineCharacterSet;
    EQUAL([@",a,,b" componentsSeparatedByString:@","], (@[ @"", @"a", @"", @"b" ]));
    EQUAL([@"a b\nc" componentsSeparatedByCharactersInSet:space], (@[ @"a", @"b", @"c" ]));
    EQUAL([@" \t é x\r\n" stringByTrimmingCharactersInSet:space], @"é x");
    EQUAL([@"  " stringByTrimmingCharactersInSet:space], @"");
    EQUAL([@"v12b"
              stringByTrimmingCharactersInSet:NSCharacterSet.decimalDigitCharacterSet.invertedSet],
          @"12");
    EQUAL([@"aaa-a" stringByReplacingOccurrencesOfString:@"aa" withString:@"é"], @"éa-a");
    EQUAL([@"ab" stringByPaddingToLength:7 withString:@". " startingAtIndex:1], @"ab . . ");
    EQUAL(@"été ONE".capitalizedString, @"Été One");
    EQUAL(@"été".uppercaseString.lowercaseString, @"été");
    NSMutableArray *lines = [NSMutableArray array];
    [@"a\r\n\nb\nc" enumerateLinesUsingBlock:^(NSString *line, BOOL *stop) {
        [lines addObject:line];
        *stop = [line isEqual:@"b"];
    }];
    EQUAL(lines, (@[ @"a", @"", @"b" ]));
}

TEST(mutable_strings_change_and_their_copies_do_not) {
    NSMutableString *text = AUTORELEASED([@"é" mutableCopy]);
    const char *earlier = text.UTF8String;
    NSString *copy = AUTORELEASED([text copy]);
    [text appendFormat:@"%d", 12];
    for (int i = 0; i < 6; i++)
        [text appendString:text];
    CHECK(text.length == 3 * 64);
    [text deleteCharactersInRange:NSMakeRange(6, text.length - 6)];
    [text insertString:@"😀" atIndex:1];
    CHECK([text replaceOccurrencesOfString:@"12"
                                withString:@"-"
                                   options:NSBackwardsSearch
                                     range:NSMakeRange(0, text.length)] == 2);
    EQUAL(text, @"é😀-é-");
    EQUAL(copy, @"é");
    CHECK(strcmp(earlier, "é") == 0);
}

TEST(strings_give_the_number_that_they_start_with) {
    CHECK(@" -12x".intValue == -12 && @"x".integerValue == 0 && @"9999999999".intValue == INT_MAX);
    CHECK(@"1.5e2m".doubleValue == 150 && @"0x10".doubleValue == 0 && @".5".floatValue == 0.5F);
    CHECK(@"YES".boolValue && @"true".boolValue && @" 02".boolValue);
    CHECK(!@"no".boolValue && !@"0".boolValue && !@"".boolValue);
}

TEST(encodings_convert_or_refuse) {
    EQUAL([NSString stringWithCString:"\xe9" encoding:NSISOLatin1StringEncoding], @"é");
    EQUAL([NSString stringWithUTF8String:"\xe9"], nil);
    EQUAL([@"aé" dataUsingEncoding:NSUTF16BigEndianStringEncoding],
          [NSData dataWithBytes:"\0a\0\xe9" length:4]);
    CHECK([@"é" cStringUsingEncoding:NSASCIIStringEncoding] == NULL);
    char buffer[3];
    CHECK([@"é" getCString:buffer maxLength:3 encoding:NSUTF8StringEncoding] &&
          !strcmp(buffer, "é"));
    CHECK(![@"abc" getCString:buffer maxLength:3 encoding:NSUTF8StringEncoding]);
    NSString *with_nul = AUTORELEASED([[NSString alloc] initWithBytes:"a\0b"
                                                               length:3
                                                             encoding:NSUTF8StringEncoding]);
    CHECK(with_nul.length == 3 && ![with_nul isEqual:@"a"]);
}

TEST(paths_come_apart_and_together) {
    EQUAL(@"/tmp/scratch.tar.gz".pathExtension, @"gz");
    EQUAL(@"/tmp.d/.profile".pathExtension, @"");
    EQUAL(@"scratch.bundle/".stringByDeletingPathExtension, @"scratch");
    EQUAL(@"scratch///".lastPathComponent, @"scratch");
    EQUAL(@"/".lastPathComponent, @"/");
    EQUAL(@"/tmp/lock/".stringByDeletingLastPathComponent, @"/tmp");
    EQUAL(@"/tmp".stringByDeletingLastPathComponent, @"/");
    EQUAL(@"scratch".stringByDeletingLastPathComponent, @"");
    EQUAL([@"/" stringByAppendingPathComponent:@"/a/"], @"/a");
    EQUAL([@"" stringByAppendingPathComponent:@"a"], @"a");
    EQUAL([@"/tmp/" stringByAppendingPathExtension:@"tiff"], @"/tmp.tiff");
    EQUAL(@"/a/b".pathComponents, (@[ @"/", @"a", @"b" ]));
    EQUAL(([NSString pathWithComponents:@[ @"/", @"a", @"b" ]]), @"/a/b");
    EQUAL(@"/no/./such//../place/".stringByStandardizingPath, @"/no/place");
    EQUAL(@"./a/../b".stringByStandardizingPath, @"a/../b");
    EQUAL(@"~/a".stringByExpandingTildeInPath,
          [NSHomeDirectory() stringByAppendingPathComponent:@"a"]);
}

TEST(a_scanner_reads_words_and_numbers) {
    NSScanner *scanner = [NSScanner scannerWithString:@" #Include \"é.h\" 12, -0.5 0xff"];
    NSString *name = nil;
    int whole = 0;
    double real = 0;
    unsigned bits = 0;
    CHECK(![scanner scanInt:&whole] && scanner.scanLocation == 0);
    CHECK([scanner scanString:@"#include" intoString:NULL] && [scanner scanString:@"\""
                                                                       intoString:NULL]);
    CHECK([scanner scanUpToString:@"\"" intoString:&name] && scanner.scanLocation == 14);
    EQUAL(name, @"é.h");
    scanner.charactersToBeSkipped = [NSCharacterSet characterSetWithCharactersInString:@"\", "];
    CHECK([scanner scanInt:&whole] && [scanner scanDouble:&real] && !scanner.atEnd);
    CHECK([scanner scanHexInt:&bits] && scanner.atEnd);
    CHECK(whole == 12 && real == -0.5 && bits == 255);
}

TEST(half_of_a_pair_becomes_the_replacement_character) {
    EQUAL([@"é😀x" substringFromIndex:2], @"\uFFFDx");
    EQUAL([@"é😀x" substringToIndex:2], @"é\uFFFD");
}

TEST(lossy_encodings_and_base64) {
    NSData *data = [@"fö" dataUsingEncoding:NSASCIIStringEncoding allowLossyConversion:YES];
    EQUAL(data, [NSData dataWithBytes:"f?" length:2]);
    /* From RFC 4648's test vectors. */
    NSData *foob = [NSData dataWithBytes:"foob" length:4];
    EQUAL([foob base64EncodedStringWithOptions:0], @"Zm9vYg==");
    EQUAL(AUTORELEASED([[NSData alloc] initWithBase64EncodedString:@"Zm9vYg==" options:0]), foob);
    CHECK([[NSData alloc] initWithBase64EncodedString:@"Zm9*" options:0] == nil);
}
