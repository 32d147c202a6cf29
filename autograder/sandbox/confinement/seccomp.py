"""A system-call filter that allows computing, threads and files, and nothing else.

So a child cannot start, signal or trace a process, reach the network, or change a file's mode.
"""

import ctypes
import errno
import os
import platform
import struct

from autograder.sandbox.confinement import kernel

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

# name:number on x86_64:number on aarch64
_ALLOWED = """
read:0:63 write:1:64 readv:19:65 writev:20:66 pread64:17:67 close:3:57 lseek:8:62 dup:32:23
dup2:33: dup3:292:24 pipe2:293:59 fsync:74:82 fdatasync:75:83 ftruncate:77:46 open:2: openat:257:56
stat:4: fstat:5:80 lstat:6: newfstatat:262:79 statx:332:291 access:21: faccessat:269:48
faccessat2:439:439 readlink:89: readlinkat:267:78 getdents64:217:61 getcwd:79:17 chdir:80:49
mkdir:83: mkdirat:258:34 rmdir:84: unlink:87: unlinkat:263:35 rename:82: renameat:264:38
fcntl:72:25 ioctl:16:29 mmap:9:222 munmap:11:215 mremap:25:216 mprotect:10:226 madvise:28:233
brk:12:214 clone:56:220 clone3:435:435 futex:202:98 set_robust_list:273:99 rseq:334:293
sched_yield:24:124 sched_getaffinity:204:123 exit:60:93 exit_group:231:94 restart_syscall:219:128
rt_sigaction:13:134 rt_sigprocmask:14:135 rt_sigreturn:15:139 sigaltstack:131:132 alarm:37:
setitimer:38:103 pause:34: poll:7: ppoll:271:73 select:23: pselect6:270:72 nanosleep:35:101
clock_nanosleep:230:115 clock_gettime:228:113 clock_getres:229:114 gettimeofday:96:169 time:201:
times:100:153 getrusage:98:165 getrandom:318:278 getpid:39:172 getppid:110:173 gettid:186:178
getuid:102:174 geteuid:107:175 getgid:104:176 getegid:108:177 uname:63:160 sysinfo:99:179
prlimit64:302:261 socketpair:53:199 sendto:44:206 recvfrom:45:207 getsockname:51:204
epoll_create1:291:20 epoll_ctl:233:21 epoll_wait:232: epoll_pwait:281:22
"""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_CLONE_THREAD = 0x10000
_LOWEST_MAPPED_ADDRESS = 0x400000

Instruction = tuple[int, int, int, int]  # Operation, skip if true, skip if false, operand.
_ALLOW: Instruction = (_RETURN, 0, 0, 0x7FFF0000)


def _fail(number: int = errno.EPERM) -> Instruction:
    return _RETURN, 0, 0, 0x50000 | number


def _argument(index: int, high_half: bool = False) -> Instruction:
    return _LOAD, 0, 0, _ARGUMENTS + 8 * index + 4 * high_half


def _only(index: int, values: list[int], otherwise: int = errno.EPERM) -> list[Instruction]:
    tests = [(_IF_EQUAL, len(values) - at, 0, value) for at, value in enumerate(values)]
    return [_argument(index), *tests, _fail(otherwise), _ALLOW]


def _no_truncating_read(flags: int) -> list[Instruction]:
    """Before its third version, Landlock lets a reader empty a file."""
    mask = (_AND, 0, 0, os.O_TRUNC | os.O_ACCMODE)
    return [_argument(flags), mask, (_IF_EQUAL, 0, 1, os.O_TRUNC), _fail(), _ALLOW]


# A process can write to /proc/PID/mem of its own user, but only by seeking to an address.
_NO_SEEK_TO_ADDRESS = [
    _argument(2),
    (_IF_EQUAL, 8, 0, os.SEEK_END),
    _argument(1, high_half=True),
    (_IF_EQUAL, 0, 5, 0),
    _argument(1),
    (_IF_EQUAL, 4, 0, 0),
    (_IF_AT_LEAST, 2, 0, _LOWEST_MAPPED_ADDRESS),
    _argument(2),
    (_IF_EQUAL, 1, 0, os.SEEK_SET),
    _fail(),
    _ALLOW,
]


class Filter:
    def __init__(self, shares_user: bool) -> None:
        conditions = {
            "clone": [_argument(0), (_IF_ANY_BIT, 1, 0, _CLONE_THREAD), _fail(), _ALLOW],
            "clone3": [_fail(errno.ENOSYS)],  # Its flags cannot be seen; libc then uses clone.
            "fcntl": _only(1, [0, 1, 2, 3, 4, 1030]),  # Flags and copies; F_SETOWN would signal.
            "ioctl": _only(1, [0x5421, 0x5450, 0x5451], errno.ENOTTY),  # A handle's own flags.
            # asyncio wakes itself through a Unix stream pair, which can reach nothing else.
            "socketpair": _only(0, [1])[:-1] + _only(1, [1 | os.O_CLOEXEC]),
            "prlimit64": _only(0, [0]),
            "open": _no_truncating_read(1),
            "openat": _no_truncating_read(2),
            "lseek": _NO_SEEK_TO_ADDRESS if shares_user else [_ALLOW],
        }
        machine = platform.machine()
        program = [
            (_LOAD, 0, 0, _ARCHITECTURE),
            (_IF_EQUAL, 1, 0, ARCHITECTURES[machine]),
            _fail(),
            (_LOAD, 0, 0, _NUMBER),
        ]
        for entry in _ALLOWED.split():
            name, *numbers = entry.split(":")
            if number := dict(zip(ARCHITECTURES, numbers, strict=True))[machine]:
                body = conditions.get(name, [_ALLOW])
                program += [(_IF_EQUAL, 0, len(body), int(number)), *body]
        program.append(_fail())
        self._code = ctypes.create_string_buffer(
            b"".join(struct.pack("HBBI", *instruction) for instruction in program)
        )
        self._program = struct.pack("HP", len(program), ctypes.addressof(self._code))

    def install(self) -> None:
        filter_mode = 2
        kernel.prctl(kernel.PR_SET_SECCOMP, filter_mode, self._program)
