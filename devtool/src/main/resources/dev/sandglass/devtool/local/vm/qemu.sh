#!/bin/sh
# The one service of a machine that holds a virtual machine.
set -eu
cd /var/lib/vm
mkdir -p var/log/units
for folder in dev proc var/log/units; do mountpoint -q $folder || mount -n --rbind /$folder $folder; done

# Some virtual machines have a /dev/kvm without the processor's support, and that runs no stock kernel.
if [ -w /dev/kvm ] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
  echo 'Using KVM'
  set -- -accel kvm -cpu host
else
  echo 'Using software emulation'
  # A fifth level of page tables costs an emulator much.
  set -- -accel tcg,thread=multi,tb-size=1024 -cpu max,la57=off
fi

# On a busy host, the kernel would take a late timer for a faulty TSC.
exec chroot . qemu-system-x86_64 "$@" -machine q35 -smp 2 -m 4G -nodefaults -display none -kernel vmlinuz -initrd initrd.img \
  -append 'console=ttyS0 root=/dev/vda rw quiet net.ifnames=0 tsc=reliable nowatchdog mitigations=off' \
  -chardev file,id=console,path=/var/log/units/console.log,append=on -serial chardev:console \
  -drive file=disk,format=raw,if=virtio,cache=unsafe -device virtio-rng-pci \
  -netdev tap,id=net,ifname=tap0,script=no,downscript=no -device virtio-net-pci,netdev=net,romfile= \
  -device virtio-serial-pci -chardev file,id=journal,path=/var/log/units/journal.log,append=on -device virtconsole,chardev=journal
