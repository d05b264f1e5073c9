import { AssignerProtocol } from 'kafkajs';
import { EventEmitter, once } from 'node:events';
import { setTimeout as pause } from 'node:timers/promises';
import type { Logger } from 'pino';
import { messageOf } from '../../errors';
import { SECOND_MS } from '../../time';
import type { Claim, Membership } from '../transport';
import { assignPartitions } from './assign';
import { type ClaimSetting, groupIdOf, withClaim } from './claim';
import { Lane, REQUEST_LIMIT_MS, type Route } from './cluster';
import { refusalOf } from './errors';

const { MemberAssignment, MemberMetadata } = AssignerProtocol;

const RETRY_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5 * SECOND_MS;
const LEAVE_LIMIT_MS = 2 * SECOND_MS;

export interface GroupSetting extends ClaimSetting {
  partitions: number;
  sessionTimeout: number;
  logger: Logger;
}

/**
 * One member of a stage's consumer group. The group only spreads the work: what keeps two owners apart is the fencing
 * of each claim. So a partition that stays with its member is worked on right through a rebalance.
 */
export class GroupMember implements Membership {
  private readonly groupId: string;
  private readonly topic: string;
  private readonly lane: Lane;
  private readonly route: Route;
  private readonly logger: Logger;
  private readonly owned = new Map<number, AbortController>();
  private readonly working = new Map<number, Promise<void>>();
  private readonly heartbeats = new EventEmitter().setMaxListeners(0);
  private readonly left = new AbortController();
  private readonly attending: Promise<void>;
  private isLeaving = false;
  private memberId = '';
  private confirmed = -Infinity;

  constructor(
    private readonly setting: GroupSetting,
    private readonly work: (claim: Claim) => Promise<void>,
  ) {
    const { cluster, stage } = setting;
    this.groupId = groupIdOf(cluster, stage.name);
    this.topic = cluster.prefix + stage.input;
    this.lane = new Lane(cluster);
    this.route = cluster.coordinator('group', this.groupId);
    this.logger = setting.logger.child({ stage: stage.name });
    this.attending = this.attend();
  }

  isJoined(): boolean {
    return performance.now() < this.confirmed + this.setting.sessionTimeout;
  }

  async leave(): Promise<void> {
    this.isLeaving = true;
    this.own([]);
    await Promise.all(this.working.values());
    this.left.abort();
    this.lane.close();
    await this.attending;
    this.confirmed = -Infinity;
    const { groupId, memberId } = this;
    const lane = new Lane(this.setting.cluster);
    // Without this word the group waits for the session to time out, and no more than that is lost.
    if (memberId)
      await lane
        .call(this.route, (broker) => broker.leaveGroup({ groupId, memberId }), LEAVE_LIMIT_MS)
        .catch(() => undefined);
    lane.close();
  }

  private async attend(): Promise<void> {
    const { signal } = this.left;
    const { sessionTimeout } = this.setting;
    for (let failures = 0; !signal.aborted;) {
      try {
        const member = { groupGenerationId: await this.join(), groupId: this.groupId, memberId: this.memberId };
        for (failures = 0; ;) {
          this.confirmed = performance.now();
          this.heartbeats.emit('confirmed');
          await pause(Math.min(sessionTimeout / 4, SECOND_MS / 2), undefined, { signal });
          await this.lane.call(this.route, (broker) => broker.heartbeat(member), sessionTimeout);
        }
      } catch (error) {
        const refusal = refusalOf(error);
        if (refusal === 'UNKNOWN_MEMBER_ID') {
          this.memberId = '';
          this.confirmed = -Infinity;
          this.own([]);
        } else if (refusal !== 'REBALANCE_IN_PROGRESS' && refusal !== 'ILLEGAL_GENERATION') {
          // The first failures are routine: a new cluster makes its offsets topic only when it is first asked.
          if (failures >= 2) this.logger.warn({ reason: messageOf(error) }, 'cannot join the consumer group yet');
          await backOff(failures++, signal);
        }
      }
    }
  }

  private async join(): Promise<number> {
    const { groupId, topic } = this;
    const { sessionTimeout, partitions } = this.setting;
    const limitMs = sessionTimeout + REQUEST_LIMIT_MS;
    const userData = Buffer.from(JSON.stringify([...this.owned.keys()]));
    const metadata = MemberMetadata.encode({ version: 0, topics: [topic], userData });
    const joining = {
      groupId,
      memberId: this.memberId,
      sessionTimeout,
      rebalanceTimeout: sessionTimeout,
      groupProtocols: [{ name: 'vitalgate-1', metadata }],
    };
    const { generationId, memberId, members } = await this.lane.call(
      this.route,
      (broker) => broker.joinGroup(joining),
      limitMs,
    );
    this.memberId = memberId;

    // Only the group's leader is told of the members.
    const held = members.map(({ memberId, memberMetadata }): [string, number[]] => [
      memberId,
      JSON.parse(String(MemberMetadata.decode(memberMetadata)?.userData)) as number[],
    ]);
    const groupAssignment = [...assignPartitions(new Map(held), partitions)].map(([memberId, share]) => ({
      memberId,
      memberAssignment: MemberAssignment.encode({
        version: 0,
        assignment: { [topic]: share },
        userData: Buffer.alloc(0),
      }),
    }));
    const syncing = { groupId, generationId, memberId, groupAssignment };
    const { memberAssignment } = await this.lane.call(this.route, (broker) => broker.syncGroup(syncing), limitMs);
    if (!this.isLeaving) this.own(MemberAssignment.decode(memberAssignment)?.assignment[topic] ?? []);
    return generationId;
  }

  private own(partitions: readonly number[]): void {
    for (const [partition, revoker] of this.owned) {
      if (partitions.includes(partition)) continue;
      revoker.abort();
      this.owned.delete(partition);
    }
    for (const partition of partitions) {
      if (this.owned.has(partition)) continue;
      const revoker = new AbortController();
      this.owned.set(partition, revoker);
      // A partition may come back while the work of its last claim is still ending.
      const earlier = this.working.get(partition) ?? Promise.resolve();
      this.working.set(
        partition,
        earlier.then(() => this.keepClaiming(partition, revoker.signal)),
      );
    }
  }

  private async keepClaiming(partition: number, signal: AbortSignal): Promise<void> {
    const isRevoked = (): boolean => signal.aborted;
    for (let failures = 0; !isRevoked(); failures++) {
      const began = performance.now();
      await withClaim(this.setting, partition, signal, this.work).catch((error: unknown) => {
        if (!isRevoked()) this.logger.warn({ partition, reason: messageOf(error) }, 'claiming the partition anew');
      });
      if (performance.now() - began > LONGEST_PAUSE_MS) failures = 0;
      await backOff(failures, signal);
      // A worker that was frozen must hear that the partition is still its own, or it would fence the rightful owner.
      await once(this.heartbeats, 'confirmed', { signal }).catch(() => undefined);
    }
  }
}

function backOff(failures: number, signal: AbortSignal): Promise<void> {
  return pause(Math.min(RETRY_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS), undefined, { signal }).catch(
    () => undefined,
  );
}
