# From the project's root: docker build -f infra/Dockerfile -t vitalgate .
FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# Serving needs no TensorFlow binding. The other optional packages are native code for this platform, and must stay.
RUN npm run build \
    && npm pack --ignore-scripts --silent --pack-destination /tmp \
    && tar -xzf /tmp/vitalgate-*.tgz -C /tmp \
    && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
    && rm -rf node_modules/@tensorflow/tfjs-node-gpu

FROM node:22-bookworm-slim
ENV NODE_ENV=production
COPY --from=build /app/node_modules /app/node_modules
COPY --from=build /tmp/package /app
RUN install -d -o node -g node -m 700 /data
WORKDIR /data
USER 1000:1000
EXPOSE 8080 2575
ENTRYPOINT ["node", "/app/dist/services/cli/main.js"]
CMD ["serve"]
