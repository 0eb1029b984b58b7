import { randomUUID } from 'node:crypto'

// Lambda events in the shapes that AWS documents. They share no code with the local runtime's.

const PLACE = 'us-east-1:123456789012'

/** Payload format 2.0. The gateway encodes a body unless its content type says that it is text. */
export function httpApiEvent(routeKey, pathParameters, { body, headers, query, scope = 'earmark/admin' } = {}) {
  const [method, template] = routeKey.split(' ')
  const path = template.replace(/\{(\w+)\}/g, (_, name) => pathParameters[name])
  const isBase64Encoded = body !== undefined && headers?.['content-type'] !== 'application/json'
  const claims = { sub: 'checkout', client_id: 'checkout', token_use: 'access', scope, exp: '1798891200' }
  return {
    version: '2.0',
    routeKey,
    rawPath: path,
    rawQueryString: `${new URLSearchParams(query)}`,
    headers: { accept: '*/*', authorization: 'Bearer a.secret.token', 'x-forwarded-proto': 'https', ...headers },
    queryStringParameters: query,
    pathParameters,
    requestContext: {
      accountId: '123456789012',
      apiId: 'a1b2c3d4e5',
      authorizer: { jwt: { claims, scopes: null } },
      http: { method, path, protocol: 'HTTP/1.1', sourceIp: '192.0.2.1', userAgent: 'curl/8.5.0' },
      requestId: 'Vq3dKhZ2IAMEb7Q=',
      routeKey,
      stage: '$default',
      timeEpoch: Date.now(),
    },
    body: body && Buffer.from(JSON.stringify(body)).toString(isBase64Encoded ? 'base64' : 'utf8'),
    isBase64Encoded,
  }
}

export const streamEvent = (items) => ({
  Records: items.map((NewImage, at) => ({
    eventID: randomUUID().replaceAll('-', ''),
    eventName: 'INSERT',
    eventVersion: '1.1',
    eventSource: 'aws:dynamodb',
    awsRegion: 'us-east-1',
    dynamodb: {
      ApproximateCreationDateTime: Math.floor(Date.now() / 1000),
      Keys: { pk: NewImage.pk, sk: NewImage.sk },
      NewImage,
      SequenceNumber: `${4421584500000000017450439091n + BigInt(at)}`,
      SizeBytes: JSON.stringify(NewImage).length,
      StreamViewType: 'NEW_IMAGE',
    },
    eventSourceARN: `arn:aws:dynamodb:${PLACE}:table/funds/stream/2027-01-02T10:00:00.000`,
  })),
})

export const queueEvent = (messages) => ({
  Records: messages.map(({ MessageId, ReceiptHandle, Body, MD5OfBody }) => ({
    messageId: MessageId,
    receiptHandle: ReceiptHandle,
    body: Body,
    attributes: { ApproximateReceiveCount: '1', SentTimestamp: `${Date.now()}`, SenderId: 'AIDAIENQZJOLO23YVJ4VO' },
    messageAttributes: {},
    md5OfBody: MD5OfBody,
    eventSource: 'aws:sqs',
    eventSourceARN: `arn:aws:sqs:${PLACE}:inbox`,
    awsRegion: 'us-east-1',
  })),
})

export const scheduleEvent = () => ({
  version: '0',
  id: randomUUID(),
  'detail-type': 'Scheduled Event',
  source: 'aws.scheduler',
  time: new Date().toISOString(),
  resources: [`arn:aws:scheduler:${PLACE}:schedule/default/sweeps`],
  detail: '{}',
})
