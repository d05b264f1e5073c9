export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.test.ts'],
  testTimeout: 120_000,
  transform: { '\\.ts$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
};
