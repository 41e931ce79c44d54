"""The seccomp allow-list: no sockets, signals, processes, links or changes of mode. Anything else fails with EPERM."""

import errno
import os
import socket
import termios
from contextlib import suppress

from grader.sandbox.backends.linux.kernel import SeccompProgram, memory_file
from grader.sandbox.file_policy import FilePolicy

_ALLOWED = """
    read write readv writev pread64 lseek close dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64 getcwd umask chdir
    mmap munmap mremap mprotect madvise brk
    futex set_robust_list rseq sched_yield sched_getaffinity exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname sendto recvfrom
    getpid gettid getppid getuid geteuid getgid getegid getrandom uname sysinfo getrlimit
"""
# Landlock, or the jail's file modes, keep these to the writable folder.
_FOR_WRITING = "mkdir mkdirat rmdir unlink unlinkat rename renameat ftruncate pwrite64 fsync fdatasync flock fchdir"
_LOCKS = (5, 6, 7)  # F_GETLK, F_SETLK and F_SETLKW, for SQLite
_BINARY_TREE = 2
_CLONE_THREAD = 0x10000
_SAFE_FCNTL = (0, 1, 2, 3, 1030)  # F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_DUPFD_CLOEXEC
_SAFE_IOCTL = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)


def compile_filter(policy: FilePolicy) -> SeccompProgram:
    import pyseccomp as seccomp  # raises if the system has no libseccomp

    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    with suppress(OSError):  # before libseccomp 2.5
        rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, _BINARY_TREE)  # which the kernel installs in a third of the time

    def allow(name: str, *conditions: tuple[int, ...]) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:  # not every processor has every call
            rules.add_rule(seccomp.ALLOW, name, *(seccomp.Arg(*condition) for condition in conditions))

    for name in _ALLOWED.split():
        allow(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Old Landlock lets a read-only open truncate. It does check an open for writing.
        allow(name, (flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        allow(name, (flags, seccomp.MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    if policy.writable:
        for name in _FOR_WRITING.split():
            allow(name)
        allow("renameat2", (4, seccomp.EQ, 0))
        for command in _LOCKS:
            allow("fcntl", (1, seccomp.EQ, command))
    for command in _SAFE_FCNTL:
        allow("fcntl", (1, seccomp.EQ, command))
    for command in _SAFE_IOCTL:
        allow("ioctl", (1, seccomp.EQ, command))
    allow("clone", (0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    allow("prlimit64", (0, seccomp.EQ, 0), (2, seccomp.EQ, 0))
    # asyncio needs one. A stream pair can reach nothing but itself.
    allow("socketpair", (0, seccomp.EQ, socket.AF_UNIX), (1, seccomp.MASKED_EQ, 0xF, socket.SOCK_STREAM))
    rules.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # its flags cannot be filtered; libc falls back to clone
    with os.fdopen(memory_file(), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return SeccompProgram(file.read())
