/* Files, URLs, bundles, dates, and what the system says of itself. */
#import "check.h"

#include <IOKit/IOKitLib.h>
#include <mach-o/dyld.h>
#include <mach/mach_time.h>
#include <sys/sysctl.h>

static NSString *new_folder(void) {
    NSString *path = [NSFileManager.defaultManager.currentDirectoryPath
        stringByAppendingPathComponent:NSUUID.UUID.UUIDString];
    CHECK([NSFileManager.defaultManager createDirectoryAtPath:path
                                  withIntermediateDirectories:NO
                                                   attributes:nil
                                                        error:NULL]);
    return path;
}

static NSString *write_file(NSString *folder, NSString *name, const char *bytes, size_t size) {
    NSString *path = [folder stringByAppendingPathComponent:name];
    CHECK([NSFileManager.defaultManager createDirectoryAtPath:path.stringByDeletingLastPathComponent
                                  withIntermediateDirectories:YES
                                                   attributes:nil
                                                        error:NULL]);
    CHECK([[NSData dataWithBytes:bytes length:size] writeToFile:path atomically:YES]);
    return path;
}

static NSString *read_text(NSString *path, NSError **error) {
    return [NSString stringWithContentsOfFile:path encoding:NSUTF8StringEncoding error:error];
}

TEST(text_files_are_read_as_people_save_them) {
    NSString *folder = new_folder();
    NSError *error = nil;
    EQUAL(read_text(write_file(folder, @"marked", "\xef\xbb\xbf\xc3\xa9\r\n", 7), NULL), @"é\r\n");
    EQUAL(read_text(write_file(folder, @"empty", "", 0), NULL), @"");
    NSStringEncoding used = 0;
    EQUAL([NSString stringWithContentsOfFile:write_file(folder, @"wide", "\xff\xfe\xe9\0", 4)
                                usedEncoding:&used
                                       error:NULL],
          @"é");
    CHECK(used == NSUTF16StringEncoding);
    CHECK(read_text(write_file(folder, @"latin", "\xe9", 1), &error) == nil && error.code == 261);
    CHECK(read_text(@"missing", &error) == nil && error.code == 260);
    EQUAL(error.domain, NSCocoaErrorDomain);
    EQUAL(error.userInfo[NSFilePathErrorKey], @"missing");
    CHECK(read_text(nil, &error) == nil && read_text(folder, &error) == nil);
}

TEST(the_file_manager_copies_moves_and_removes_trees) {
    NSFileManager *files = NSFileManager.defaultManager;
    NSString *folder = new_folder();
    NSString * (^in)(NSString *) = ^(NSString *name) {
        return [folder stringByAppendingPathComponent:name];
    };
    NSError *error = nil;
    BOOL is_folder = NO;
    write_file(folder, @"a/b/c", "abc", 3);
    CHECK([files createSymbolicLinkAtPath:in(@"a/link") withDestinationPath:@"b/c" error:NULL]);
    CHECK([files copyItemAtPath:in(@"a") toPath:in(@"copy")error:NULL]);
    CHECK(![files moveItemAtPath:in(@"a/link") toPath:in(@"a/b/c")error:&error] &&
          error.code == 516);
    CHECK([files moveItemAtPath:in(@"copy") toPath:in(@"moved")error:NULL]);
    CHECK([files removeItemAtPath:in(@"a") error:NULL]);
    CHECK(![files removeItemAtPath:in(@"a") error:&error] && error.code == 4);
    EQUAL([files subpathsOfDirectoryAtPath:folder error:NULL],
          (@[ @"moved", @"moved/b", @"moved/b/c", @"moved/link" ]));
    CHECK([files fileExistsAtPath:in(@"moved") isDirectory:&is_folder] && is_folder);
    CHECK([files attributesOfItemAtPath:in(@"moved/link") error:NULL][NSFileType] ==
          NSFileTypeSymbolicLink);
    CHECK([files attributesOfItemAtPath:in(@"moved/b/c") error:NULL].fileSize == 3);
    EQUAL(read_text(in(@"moved/link"), NULL), @"abc");
}

TEST(file_handles_read_write_and_seek) {
    NSString *path = write_file(new_folder(), @"log", "one", 3);
    NSFileHandle *file = [NSFileHandle fileHandleForUpdatingAtPath:path];
    CHECK([file seekToEndOfFile] == 3);
    [file writeData:[@"two" dataUsingEncoding:NSUTF8StringEncoding]];
    [file seekToFileOffset:2];
    EQUAL([file readDataOfLength:2], [NSData dataWithBytes:"et" length:2]);
    EQUAL([file readDataToEndOfFile], [NSData dataWithBytes:"wo" length:2]);
    [file closeFile];
    RAISES(NSFileHandleOperationException, [file readDataToEndOfFile]);
    CHECK([NSFileHandle fileHandleForReadingAtPath:@"missing"] == nil);
}

TEST(urls_escape_their_paths) {
    NSURL *url = [NSURL fileURLWithPath:@"/no such/é.metallib"];
    EQUAL(url.absoluteString, @"file:///no%20such/%C3%A9.metallib");
    EQUAL([NSURL URLWithString:url.absoluteString].path, @"/no such/é.metallib");
    EQUAL(url.URLByDeletingLastPathComponent.absoluteString, @"file:///no%20such/");
    EQUAL([url.URLByDeletingPathExtension URLByAppendingPathComponent:@"x"].path, @"/no such/é/x");
    EQUAL([NSURL fileURLWithPath:@"b" relativeToURL:url].path, @"/no such/b");
    EQUAL([NSURL fileURLWithPath:@"a"].path,
          [NSFileManager.defaultManager.currentDirectoryPath stringByAppendingString:@"/a"]);
    CHECK(url.isFileURL && ![NSURL URLWithString:@"other://name/a?b"].isFileURL);
    EQUAL([NSURL URLWithString:@"other://name/a?b"].path, @"/a");
}

TEST(bundles_find_their_resources) {
    NSString *folder = new_folder();
    NSString *path = write_file(folder, @"Contents/Resources/kernels/add.metal", "", 0);
    NSBundle *bundle = [NSBundle bundleWithPath:folder];
    EQUAL([bundle pathForResource:@"kernels/add" ofType:@"metal"], path);
    EQUAL([bundle URLForResource:@"add" withExtension:@".metal" subdirectory:@"kernels"].path,
          path);
    CHECK([bundle pathForResource:@"add" ofType:@"metal"] == nil);
    CHECK([NSBundle bundleWithPath:path] == nil);
    char program[PATH_MAX];
    uint32_t size = sizeof program;
    CHECK(_NSGetExecutablePath(program, &size) == 0);
    EQUAL(NSProcessInfo.processInfo.arguments, @[ @(program) ]);
    EQUAL(NSBundle.mainBundle.resourcePath, @(program).stringByDeletingLastPathComponent);
    CHECK([NSBundle bundleForClass:NSClassFromString(@"Dog")] == NSBundle.mainBundle);
}

TEST(dates_count_from_2001_and_are_written_by_pattern) {
    NSDate *date = [NSDate dateWithTimeIntervalSince1970:1000000000.25];
    CHECK(date.timeIntervalSinceReferenceDate == 21692800.25 && date.timeIntervalSinceNow < 0);
    CHECK([[date dateByAddingTimeInterval:3] timeIntervalSinceDate:date] == 3);
    CHECK([date laterDate:NSDate.distantPast] == date);
    EQUAL(date.description, @"2001-09-09 01:46:40 +0000");
    setenv("TZ", "EAST-2", 1);
    tzset();
    NSDateFormatter *formatter = AUTORELEASED([NSDateFormatter new]);
    formatter.dateFormat = @"EEE d MMM yy 'at' h:mm:ss.SSS a Z";
    EQUAL([formatter stringFromDate:date], @"Sun 9 Sep 01 at 3:46:40.250 AM +0200");
    const time_t before = time(NULL);
    CHECK(NSDate.date.timeIntervalSince1970 >= (double)before);
}

TEST(the_system_describes_itself_in_one_way) {
    NSProcessInfo *process = NSProcessInfo.processInfo;
    setenv("FOIL_TEST_VARIABLE", "a=b", 1);
    EQUAL(process.environment[@"FOIL_TEST_VARIABLE"], @"a=b");
    uint64_t memory = 0;
    size_t size = sizeof memory;
    CHECK(sysctlbyname("hw.memsize", &memory, &size, NULL, 0) == 0);
    CHECK(memory == process.physicalMemory &&
          memory == sysconf(_SC_PHYS_PAGES) * 1ULL * getpagesize());
    CHECK(sysctlbyname("no.such", &memory, &size, NULL, 0) == -1 && errno == ENOENT);
    int cores = 0;
    size = sizeof cores;
    CHECK(sysctl((int[]){CTL_HW, HW_NCPU}, 2, &cores, &size, NULL, 0) == 0);
    CHECK(cores > 0 && (NSUInteger)cores == process.activeProcessorCount);
    char version[16];
    CHECK(sysctlbyname("kern.osproductversion", NULL, &size, NULL, 0) == 0);
    CHECK(sysctlbyname("kern.osproductversion", version, &size, NULL, 0) == 0);
    NSOperatingSystemVersion system = process.operatingSystemVersion;
    EQUAL(@(version),
          ([NSString stringWithFormat:@"%ld.%ld", system.majorVersion, system.minorVersion]));
    CHECK([process isOperatingSystemAtLeastVersion:system]);
    system.patchVersion++;
    CHECK(![process isOperatingSystemAtLeastVersion:system]);
}

TEST(mach_gives_aligned_pages_and_counts_them) {
    enum { SIZE = 8 << 20 };
    mach_task_basic_info_data_t info;
    mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
    vm_address_t address = 0;
    CHECK(vm_allocate(mach_task_self(), &address, SIZE + 1, VM_FLAGS_ANYWHERE) == KERN_SUCCESS);
    CHECK(vm_page_size == 16384 && address % vm_page_size == 0);
    CHECK(((char *)address)[SIZE + vm_page_size - 1] == 0);
    memset((void *)address, 1, SIZE);
    CHECK(task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&info, &count) == 0);
    CHECK(info.resident_size >= SIZE);
    CHECK(vm_deallocate(mach_task_self(), address, SIZE + 1) == KERN_SUCCESS);
    const uint64_t deadline = mach_absolute_time() + NSEC_PER_MSEC;
    CHECK(mach_wait_until(deadline) == KERN_SUCCESS && mach_absolute_time() >= deadline);
}

TEST(the_registry_counts_the_gpus_cores) {
    io_iterator_t services = 0;
    CHECK(IOServiceGetMatchingServices(kIOMainPortDefault, IOServiceMatching("AGXAccelerator"),
                                       &services) == KERN_SUCCESS);
    const io_service_t gpu = IOIteratorNext(services);
    uint64_t registry_id = 0;
    CHECK(IOIteratorNext(services) == 0 &&
          IORegistryEntryGetRegistryEntryID(gpu, &registry_id) == 0);
    CHECK(IOServiceGetMatchingService(kIOMainPortDefault, IORegistryEntryIDMatching(registry_id)) ==
          gpu);
    CFTypeRef number = IORegistryEntryCreateCFProperty(gpu, CFSTR("gpu-core-count"), NULL, 0);
    int cores = 0;
    CHECK(CFGetTypeID(number) == CFNumberGetTypeID());
    CHECK(CFNumberGetValue((CFNumberRef)number, kCFNumberIntType, &cores) && cores == 8);
    CFRelease(number);
    CHECK(IOServiceGetMatchingService(kIOMainPortDefault, IOServiceMatching("IOUSBDevice")) == 0);
}

TEST(file_handles_give_errors) {
    NSError *error = nil;
    NSFileHandle *zeros =
        [NSFileHandle fileHandleForReadingFromURL:[NSURL fileURLWithPath:@"/dev/zero"]
                                            error:&error];
    NSData *data = [zeros readDataUpToLength:3 error:&error];
    EQUAL(data, [NSMutableData dataWithLength:3]);
    CHECK(error == nil && ![zeros writeData:data error:&error] && error != nil);
    CHECK([zeros closeAndReturnError:NULL] && ![zeros seekToOffset:0 error:NULL]);
}
