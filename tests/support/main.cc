#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "libs/common/platform/process.h"

int main(int argc, char** argv) {
  postern::InitProcess();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
