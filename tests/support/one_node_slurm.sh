#!/usr/bin/env bash
# Run a command beside a one-node Slurm cluster: one_node_slurm.sh FOLDER COMMAND...
# Needs root and Debian's slurm-wlm. The cluster has its own network and process namespaces, so it
# sees loopback only and ends with the command.
set -euo pipefail
if [ "$$" != 1 ]; then
  exec unshare --net --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi
state=$1
shift
mkdir -p "$state"/{spool,saved}
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm's name look-up ignores a host with 127.0.0.1 alone.

head -c 128 /dev/urandom >"$state/munge.key"
chmod 600 "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge" --pid-file "$state/munge.pid" \
  --log-file "$state/munge.log" --seed-file "$state/munge.seed"

export SLURM_CONF=$state/slurm.conf
node=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=$node(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$state/munge
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
StateSaveLocation=$state/saved
SlurmdSpoolDir=$state/spool
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=$node Default=YES
CONF
slurmctld
slurmd
for _ in $(seq 60); do
  [ "$(sinfo --noheader --format %t)" = idle ] && break
  sleep 1
done
"$@"
