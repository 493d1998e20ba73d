// The macOS calls that the bridge's darwin process table makes, implemented over Linux's /proc, for LD_PRELOAD.
// Each struct has the field types of its counterpart in XNU, so that the compiler computes the offsets.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

typedef struct {
  struct {
    int64_t start_seconds; int32_t start_microseconds; void *address_spaces[2];
    int flags; char state; int pid, debugger_parent, duplicated_fd; void *mach[2]; int scheduling[5];
    void *sleep[2]; unsigned times[2]; int64_t timers[6], ticks[3]; int trace_flags; void *trace_file;
    int pending_signals; void *text; int hold_count; uint32_t masked, ignored, caught;
    char priorities[3], name[17]; void *group_and_user[2]; uint16_t status[2]; void *usage;
  } process;
  void *addresses[2];
  struct { char lock[72]; void *current; int ids[5]; } credentials;
  struct { int references, uid; short group_count; int groups[16]; } user;
  struct { int a; void *b; int c[5]; void *d[3]; } memory;
  int parent, group; short job_count; int tty, foreground_group;
  void *tty_session; char wait_message[8]; int text_size; short text[3]; int flags; char login[12]; int spare[4];
} ProcessEntry;
typedef struct { uint32_t open_flags, status; int64_t offset; int32_t type; uint32_t guard; } FileInfo;
typedef struct { int64_t stat[17]; int type, padding, filesystem[2]; char path[1024]; } VnodePath;
typedef struct { uint64_t sizes[2], user_time, system_time, thread_times[2]; int32_t counters[12]; } TaskInfo;
typedef struct {
  FileInfo file; int64_t stat[17]; uint64_t handles[2]; int type, protocol, family;
  short options, others[7]; uint32_t mark, buffers[12]; int kind, reserved;
  union {
    struct {
      int remote_port, local_port; uint64_t generation; uint32_t flags[2]; uint8_t versions, ttl;
      uint32_t reserved, remote_address[4], local_address[4];
    } tcp;
    struct { uint64_t peers[2]; char addresses[2][256]; } local;
  };
} SocketEntry;
static_assert(sizeof(ProcessEntry) == 648 && sizeof(VnodePath) == 1176);
static_assert(sizeof(TaskInfo) == 96 && sizeof(SocketEntry) == 792);

static const char *format_path(const char *format, ...) {
  static char path[320];
  va_list values;
  va_start(values, format);
  vsnprintf(path, sizeof path, format, values);
  va_end(values);
  return path;
}

static size_t read_file(const char *path, char *text, size_t capacity) {
  FILE *file = fopen(path, "r");
  size_t length = file ? fread(text, 1, capacity - 1, file) : 0;
  if (file) fclose(file);
  text[length] = 0;
  return length;
}

static int read_link(const char *path, char *target, size_t capacity) {
  ssize_t length = readlink(path, target, capacity - 1);
  target[length < 0 ? 0 : length] = 0;
  return length < 0 ? 0 : length;
}

static bool read_process(int pid, ProcessEntry *entry) {
  // Every process must compute the same start times.
  int64_t boot_ms = atoll(getenv("BOOT_TIME_MS"));
  char stat[2048];
  if (!read_file(format_path("/proc/%d/stat", pid), stat, sizeof stat)) return false;
  char *cursor = strrchr(stat, ')') + 2, state = *cursor++;
  int64_t fields[32];
  for (int index = 1; index < 32; index++) fields[index] = strtoull(cursor, &cursor, 10);
  int64_t start_ms = boot_ms + fields[19] * 10;
  *entry = (ProcessEntry){.parent = fields[1], .group = fields[2], .foreground_group = fields[5] < 0 ? 0 : fields[5]};
  entry->process.pid = pid;
  entry->process.state = state == 'Z' ? 5 : state == 'T' ? 4 : 2;
  entry->process.ignored = fields[30];
  entry->process.caught = fields[31];
  entry->process.start_seconds = start_ms / 1000;
  entry->process.start_microseconds = start_ms % 1000 * 1000;
  return true;
}

// Whether a process belongs to neither the test nor its sandbox. One that has cleared its environment may belong.
static bool is_unrelated(const ProcessEntry *entry) {
  int pid = entry->process.pid, test_pid = atoi(getenv("TEST_PID"));
  if (pid == test_pid || entry->parent == test_pid) return false;
  // Kernel threads.
  if (pid == 2 || entry->parent == 2) return true;
  static char environment[64 * 1024];
  size_t length = read_file(format_path("/proc/%d/environ", pid), environment + 1, sizeof environment - 1);
  const char *home = memmem(environment, length + 1, "\0HOME=", 6), *root = getenv("SANDBOX_ROOT");
  return home && strncmp(home + 6, root, strlen(root));
}

// macOS lists all processes in one call, but here each costs a file read, and parallel tests run hundreds.
// So an unrelated process is read once, remembered by its inode in /proc, and omitted.
static bool read_listed_process(const struct dirent *directory_entry, ProcessEntry *entry) {
  static ino_t unrelated_inodes[1 << 16];
  int pid = atoi(directory_entry->d_name);
  ino_t *slot = &unrelated_inodes[pid % (1 << 16)];
  if (!pid || *slot == directory_entry->d_ino || !read_process(pid, entry)) return false;
  if (!is_unrelated(entry)) return true;
  *slot = directory_entry->d_ino;
  return false;
}

int sysctl(int *name, unsigned, char *output, size_t *length, void *, size_t) {
  if (name[0] == 1 && name[1] == 49) {
    if (*length > 1024 * 1024 + 4) return -1;
    size_t start = 4 + read_link(format_path("/proc/%d/exe", name[2]), output + 4, 1024);
    if (start == 4) return -1;
    do output[start++] = 0; while (start % 8);
    size_t end = start + read_file(format_path("/proc/%d/cmdline", name[2]), output + start, *length - start);
    *(int *)output = 0;
    for (size_t index = start; index < end; index++) *(int *)output += !output[index];
    *length = end + read_file(format_path("/proc/%d/environ", name[2]), output + end, *length - end);
    return 0;
  }
  if (name[0] != 1 || name[1] != 14) return -1;
  ProcessEntry *next = (ProcessEntry *)output;
  if (name[2] == 1) next += read_process(name[3], next);
  else {
    DIR *directory = opendir("/proc");
    for (struct dirent *directory_entry; (directory_entry = readdir(directory));) {
      next += read_listed_process(directory_entry, next);
    }
    closedir(directory);
  }
  *length = (char *)next - output;
  return 0;
}

int proc_pidpath(int pid, char *output, uint32_t capacity) {
  return read_link(format_path("/proc/%d/exe", pid), output, capacity);
}

// The struct and the constants are those of XNU's sys/termios.h.
typedef struct {
  unsigned long input_flags, output_flags, control_flags, local_flags; unsigned char keys[20]; unsigned long speeds[2];
} Termios;

int darwin_tcgetattr(int fd, Termios *output) {
  struct termios mode;
  if (tcgetattr(fd, &mode) != 0) return -1;
  *output = (Termios){
    .input_flags = mode.c_iflag & ICRNL ? 0x100 : 0,
    .output_flags = mode.c_oflag & OPOST ? 0x1 : 0,
    .local_flags = (mode.c_lflag & ECHO ? 0x8 : 0) | (mode.c_lflag & ISIG ? 0x80 : 0) |
                   (mode.c_lflag & ICANON ? 0x100 : 0) | (mode.c_lflag & IEXTEN ? 0x400 : 0),
    .keys[14] = mode.c_cc[VLNEXT] == _POSIX_VDISABLE ? 0xff : mode.c_cc[VLNEXT],
  };
  return 0;
}

// The timebase ratio of Apple's arm64 processors.
int mach_timebase_info(uint32_t *ratio) {
  ratio[0] = 125;
  ratio[1] = 3;
  return 0;
}

int proc_pidinfo(int pid, int flavor, uint64_t, void *output, int capacity) {
  if (flavor == 9 && capacity >= 2 * (int)sizeof(VnodePath)) {
    return read_link(format_path("/proc/%d/cwd", pid), ((VnodePath *)output)->path, 1024) ? 2 * sizeof(VnodePath) : 0;
  }
  DIR *directory = opendir(format_path(flavor == 1 ? "/proc/%d/fd" : "/proc/%d/task", pid));
  if (!directory) return 0;
  int32_t *next = output;
  uint64_t nanoseconds = 0;
  for (struct dirent *directory_entry; (directory_entry = readdir(directory));) {
    char text[1024];
    if (directory_entry->d_name[0] == '.') continue;
    if (flavor == 1) {
      read_link(format_path("/proc/%d/fd/%s", pid, directory_entry->d_name), text, sizeof text);
      *next++ = atoi(directory_entry->d_name);
      *next++ = strncmp(text, "socket:", 7) ? 1 : 2;
    } else if (read_file(format_path("/proc/%d/task/%s/schedstat", pid, directory_entry->d_name), text, sizeof text)) {
      nanoseconds += atoll(text);
    }
  }
  closedir(directory);
  if (flavor == 1) return (char *)next - (char *)output;
  if (flavor != 4 || capacity < (int)sizeof(TaskInfo)) return 0;
  *(TaskInfo *)output = (TaskInfo){.user_time = nanoseconds * 3 / 125};
  return sizeof(TaskInfo);
}

// A parsed table of /proc/net. Reading one takes milliseconds, and a search for a port's holder queries every socket of
// the machine, so a table is read again only for an inode that it lacks. The fields of a listed socket do not change.
typedef struct { const char *protocol, *name; SocketEntry *entries; size_t count; } SocketTable;
static SocketTable socket_tables[] = {{"TCPv6", "tcp6"}, {"TCP", "tcp"}, {"UNIX", "unix"}};

static SocketEntry parse_socket(const char *row, bool is_unix) {
  unsigned long inode = 0;
  unsigned state = 0, local_port = 0, remote_port = 0;
  char address[33] = "", path[104] = "";
  if (is_unix) sscanf(row, "%*s %*s %*s %x %*s %*s %lu %103s", &state, &inode, path);
  else sscanf(row, "%*s %32[^:]:%x %*[^:]:%x %x %*s %*s %*s %*s %*s %lu", address, &local_port, &remote_port, &state, &inode);
  SocketEntry entry = {.handles = {inode}, .kind = is_unix ? 3 : 2, .options = state == 0x10000 || state == 0x0a ? 2 : 0};
  // After sun_len and sun_family.
  strcpy(entry.local.addresses[0] + 2, path);
  if (is_unix) return entry;
  entry.tcp.local_port = htons(local_port);
  entry.tcp.remote_port = htons(remote_port);
  int word_count = strlen(address) / 8;
  entry.tcp.versions = word_count == 1 ? 1 : 2;
  for (int index = 0; index < word_count; index++) {
    sscanf(address + 8 * index, "%8x", &entry.tcp.local_address[4 - word_count + index]);
  }
  return entry;
}

static void load_sockets(SocketTable *table) {
  table->count = 0;
  FILE *file = fopen(format_path("/proc/net/%s", table->name), "r");
  if (!file) return;
  for (char row[512]; fgets(row, sizeof row, file);) {
    table->entries = reallocarray(table->entries, table->count + 1, sizeof(SocketEntry));
    table->entries[table->count++] = parse_socket(row, !strcmp(table->name, "unix"));
  }
  fclose(file);
}

static const SocketEntry *find_loaded_socket(const SocketTable *table, unsigned long inode) {
  for (size_t index = 0; index < table->count; index++) {
    if (table->entries[index].handles[0] == inode) return &table->entries[index];
  }
  return nullptr;
}

static const SocketEntry *find_socket(const char *protocol, unsigned long inode) {
  for (size_t index = 0; index < sizeof socket_tables / sizeof *socket_tables; index++) {
    SocketTable *table = &socket_tables[index];
    if (strncmp(protocol, table->protocol, strlen(table->protocol))) continue;
    if (!find_loaded_socket(table, inode)) load_sockets(table);
    return find_loaded_socket(table, inode);
  }
  return nullptr;
}

int proc_pidfdinfo(int pid, int fd, int flavor, char *output, int capacity) {
  char target[1024];
  unsigned long inode;
  read_link(format_path("/proc/%d/fd/%d", pid, fd), target, sizeof target);
  if (flavor == 2 && target[0] == '/' && capacity >= (int)(sizeof(FileInfo) + sizeof(VnodePath))) {
    strcpy(((VnodePath *)(output + sizeof(FileInfo)))->path, target);
    return sizeof(FileInfo) + sizeof(VnodePath);
  }
  if (flavor != 3 || capacity < (int)sizeof(SocketEntry) || sscanf(target, "socket:[%lu]", &inode) != 1) return 0;
  char protocol[32] = "";
  getxattr(format_path("/proc/%d/fd/%d", pid, fd), "system.sockprotoname", protocol, sizeof protocol - 1);
  const SocketEntry *entry = find_socket(protocol, inode);
  if (!entry) return 0;
  *(SocketEntry *)output = *entry;
  return sizeof(SocketEntry);
}
