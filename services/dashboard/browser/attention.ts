import { useEffect, useRef, useState } from 'preact/hooks';
import type { Patient, TrackedAlert } from '../../../shared/client';
import type { Live } from './live';
import { placeOf } from './words';

const NOTES_HZ = { critical: [880, 880, 880], warning: [660], fault: [440, 330] };
const NOTE_SECONDS = 0.22;

/** Higher for what should be seen first: unanswered alerts, then open ones, each by severity. */
export function urgencyOf({ state, alert }: TrackedAlert): number {
  if (state === 'closed') return 1;
  return (state === 'unanswered' ? 4 : 2) + Number(alert.severity === 'critical');
}

export function unanswered({ alerts }: Patient): TrackedAlert[] {
  return alerts.filter(({ state }) => state === 'unanswered');
}

function play(audio: AudioContext, notes: number[]): void {
  notes.forEach((frequency, index) => {
    const at = audio.currentTime + index * NOTE_SECONDS;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio);
    volume.gain.setValueAtTime(0.25, at).exponentialRampToValueAtTime(0.001, at + NOTE_SECONDS);
    tone.connect(volume).connect(audio.destination);
    tone.start(at);
    tone.stop(at + NOTE_SECONDS);
  });
}

/** Sounds and announces each notification, and each new fault. A browser allows sound only after a click. */
export function useAttention(
  live: Live,
  patients: Patient[],
): { announcement: string; hasSound: boolean; toggleSound: () => void } {
  const [audio, setAudio] = useState<AudioContext>();
  const [announcement, announce] = useState('');
  const heard = useRef(new Map<string, number>());
  const isMuted = live.status?.mode === 'shadow';
  const faults = live.connection === 'lost' ? Infinity : (live.status?.problems.length ?? 0);
  const knownFaults = useRef(0);

  useEffect(() => {
    const all = patients.flatMap((patient) => unanswered(patient).map((tracked) => ({ patient, ...tracked })));
    const calls = all.filter(({ alert, notifications }) => notifications > (heard.current.get(alert.id) ?? 0));
    heard.current = new Map(all.map(({ alert, notifications }) => [alert.id, notifications]));
    const call = calls.sort((a, b) => urgencyOf(b) - urgencyOf(a)).at(0);
    if (!call || isMuted) return;
    announce(`${placeOf(call.patient)}, ${call.patient.patient}: ${call.alert.severity}. ${call.alert.summary}`);
    if (audio) play(audio, NOTES_HZ[call.alert.severity]);
  }, [patients]);

  useEffect(() => {
    if (audio && !isMuted && faults > knownFaults.current) play(audio, NOTES_HZ.fault);
    knownFaults.current = faults;
  }, [faults]);

  function toggleSound(): void {
    const next = audio ? undefined : new AudioContext();
    void audio?.close();
    if (next) play(next, NOTES_HZ.warning);
    setAudio(next);
  }
  return { announcement, hasSound: audio !== undefined, toggleSound };
}
