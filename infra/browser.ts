import { type Browser, chromium } from 'playwright-core';
import { findChromium } from './programs';

/** A headless Chromium. Playwright turns its background traffic off. */
export async function launchBrowser(): Promise<Browser> {
  const { file, env } = await findChromium();
  return chromium.launch({ executablePath: file, env, args: ['--disable-gpu', '--disable-quic'] });
}
