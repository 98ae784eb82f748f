import type { ProgramEntries } from './schema.ts';

const CHANGES = { risk: 'changes_system' } as const;
const STOPS = { risk: 'stops_machine' } as const;
const WRITES_DISK = { risk: 'writes_disk' } as const;

/** Processes, services, accounts, disks and the system's packages. */
export const SYSTEM: ProgramEntries = {
  'ps|top|pgrep|pidof|lsof|ss|netstat|uname|whoami|id|hostname|uptime|free|nproc|lscpu|lsblk|blkid|dmesg|sw_vers|ifconfig|getent':
    { effect: 'read', operands: 'text...' },
  'shutdown|reboot|poweroff|halt|stop-computer|restart-computer|killall5': STOPS,
  'init|telinit 0|6': STOPS,
  kill: { operands: 'text...', when: [{ has: ['-9 -KILL -s -TERM -15 --', '-1 1'], ...STOPS }] },
  'pkill|killall': {
    operands: 'text...',
    when: [
      { has: '*callward*', risk: 'touches_gateway' },
      { has: '-u -U', lacks: '-f', ...CHANGES },
    ],
  },
  'systemctl|service|launchctl': {
    operands: 'text...',
    when: [
      { has: 'poweroff reboot halt kexec', ...STOPS },
      {
        has: ['stop disable mask kill', 'ssh* firewalld* ufw* auditd* networking* networkmanager* systemd-*'],
        ...CHANGES,
      },
      { has: ['stop disable mask kill unload bootout', '*callward*'], risk: 'touches_gateway' },
    ],
  },
  journalctl: { effect: 'read', operands: 'text...', when: [{ has: '--vacuum-*', ...CHANGES }] },
  crontab: { when: [{ lacks: '-l', ...CHANGES }] },
  'userdel|deluser|groupdel|passwd|chpasswd|visudo': CHANGES,
  'iptables|ip6tables': { when: [{ has: '-F --flush -X -P', ...CHANGES }] },
  'nft flush': CHANGES,
  'ufw|csrutil disable|reset': CHANGES,
  'setenforce 0': CHANGES,
  'apt|apt-get|dnf|yum|zypper|apk|brew|pacman|snap|dpkg|rpm': {
    when: [
      { has: '--allow-remove-essential --force-remove-essential', ...CHANGES },
      {
        has: ['remove purge erase', 'systemd libc6 glibc coreutils sudo openssh-server linux-image* kernel*'],
        ...CHANGES,
      },
    ],
  },
  'mkfs|newfs|mke2fs|mkswap|mkdosfs|mkntfs': {
    operands: 'write...',
    options: { text: '-t -L -n -b' },
    when: [{ lacks: '*.img */swapfile', ...WRITES_DISK }],
  },
  'blkdiscard|diskpart|format-volume|clear-disk|lvremove|vgremove|pvremove|lvreduce': WRITES_DISK,
  wipefs: { when: [{ has: '-a --all -o', lacks: '-n', ...WRITES_DISK }] },
  'fdisk|sfdisk|cfdisk|gdisk|sgdisk|parted': {
    when: [{ has: '/dev/*', lacks: '-l --list -p print -d --dump', ...WRITES_DISK }],
  },
  'diskutil|cryptsetup|nvme|hdparm|mdadm|badblocks': {
    when: [
      {
        has: 'erase* zerodisk randomdisk secureerase partitiondisk reformat deletevolume deletecontainer luksformat lukserase format sanitize --security-erase* --zero-superblock --create -w',
        ...WRITES_DISK,
      },
    ],
  },
  'zfs|zpool destroy|rollback': { risk: 'drops_data' },
  'btrfs subvolume delete': { risk: 'drops_data' },
  'tmutil|vssadmin|restic|borg delete|forget|prune|deletelocalsnapshots': { risk: 'drops_data' },
};
